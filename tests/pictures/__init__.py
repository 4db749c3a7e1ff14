"""Every screenshot in the manual. To renew them, run: python -m tests.pictures"""
