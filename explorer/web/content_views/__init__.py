"""Views that replace the graph with a table, a chart or other content."""
