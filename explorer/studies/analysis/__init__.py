"""Convert participants' data to tables, statistical tests and exports."""
