"""Any source of data to typed columns, a storable encoding and counted rows."""

from askcause.data.columns import Column
from askcause.data.rows import Rows
from askcause.data.table import Table, open_table
from askcause.data.writing import write_table

__all__ = ["Column", "Rows", "Table", "open_table", "write_table"]
