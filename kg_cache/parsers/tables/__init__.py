"""Readers for tables: edge lists, triple tables and record tables, as delimited text or workbooks."""
