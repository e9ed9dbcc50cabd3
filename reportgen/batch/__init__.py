"""Many workbooks, unattended: inbox, executors, report folders, history and verification."""
