"""Paper coming back: files become pictures, pictures become pages, and a page's bubbles become answers."""

LIBRARIES = ("typst", "pypdfium2", "zxingcpp", "pillow_heif")  # those of the extra `print`
INSTALL = 'run pip install ".[print]" in the folder of kmquiz'
