"""Any source of data to typed columns, a storable encoding and counted rows."""

from askcause.table.columns import Column
from askcause.table.rows import Rows
from askcause.table.table import Table, open_table
from askcause.table.writing import write_table

__all__ = ["Column", "Rows", "Table", "open_table", "write_table"]
