"""Any identified formula over discrete variables."""
