"""The routes and screens of a study."""
