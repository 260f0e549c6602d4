import os

# Set before Qt loads, so that the tests need no display and open no windows on one.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# A benchmark peer brings lxml, which users do not have.
os.environ.setdefault("OPENPYXL_LXML", "False")
