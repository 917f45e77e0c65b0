"""The study file: its schema, validation, design and versions."""
