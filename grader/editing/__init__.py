"""What the browser's editor does to a quiz file and the course file, apart from its pages."""
