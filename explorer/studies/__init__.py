"""User studies: configuration, participants, analysis, web pages and simulation."""
