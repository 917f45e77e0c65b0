"""The application factory, its configuration and the process runner."""
