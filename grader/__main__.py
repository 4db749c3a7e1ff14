from grader.cli import main

if __name__ == "__main__":  # the web app's workers import this file
    main()
