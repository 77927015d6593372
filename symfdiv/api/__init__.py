"""One function a verb: read, derive under the time limit, and return the object that users hold."""
