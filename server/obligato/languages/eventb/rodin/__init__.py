"""This package exchanges models with Rodin, and reads which obligations Rodin has proved.

Both text and XML are read as the elements of `tree.py`. `exchange.py` plans an import or export, with `merge.py` and
`writing.py`. Only `disk_projects.py` and `disk_exchange.py` open files.
"""
