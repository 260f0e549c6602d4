"""What the private Python is made of, and what is left out of it."""

PYTHON_SERIES = "3.14"  # the latest that conda-forge builds for Windows
# Python and the libraries that it links to. Regcore needs no OpenSSL, SQLite or Tk.
CONDA = {
    "bzip2": "1.0.8",
    "libexpat": "2.8.1",
    "libffi": "3.7.0",
    "liblzma": "5.8.3",
    "libmpdec": "4.0.0",
    "libzlib": "1.3.2",
    "python": f"{PYTHON_SERIES}.6",
    "ucrt": "10.0.26100.0",
    "vc14_runtime": "14.51.36247",
    "zstd": "1.5.7",
}

QT_WHEELS = ("pyside6-essentials", "shiboken6")
WHEELS = (
    "charset-normalizer",
    "et-xmlfile",
    "numpy",
    "olefile",
    "openpyxl",
    "pandas",
    "pyopenvba",
    "python-calamine",
    "python-dateutil",
    "pywin32",
    "scipy",
    "tzdata",
    "xlwings",
    *QT_WHEELS,
)

# Patterns from the Python's own folder.
UNUSED = (
    *("bin", "conda-meta", "lib", "Library", "Scripts", "Tools"),
    "DLLs/instrumented",  # copies that were used to profile Python itself
    *(f"DLLs/{name}.pyd" for name in ("*test*", "_hashlib", "_sqlite3", "_ssl", "_tkinter", "xx*")),
    *(f"Lib/{name}" for name in ("ensurepip", "idlelib", "pydoc_data", "sqlite3")),
    *(f"Lib/{name}" for name in ("tkinter", "turtle*", "venv")),
    *(f"**/{name}/" for name in ("__pycache__", "include", "libs", "test", "tests")),
    *(f"**/*.{suffix}" for suffix in ("a", "c", "chm", "h", "lib", "pdb", "pxd", "pyi", "whl")),
)

# Patterns from site-packages.
UNUSED_PACKAGES = (
    "xlwings/pro",  # licensed separately, like the next
    "xlwings/xlwingslib*",
    *(f"xlwings/{name}" for name in ("addin", "html", "js", "quickstart*")),
    *("adodbapi", "bin", "isapi", "pythonwin", "win32/Demos", "win32com/demos", "win32comext"),
    "olefile/olefile2.py",  # for Python 2, and so does not compile
    "*/**/*.exe",
    "*.dist-info/direct_url.json",  # names a folder of the computer that built it
    "shiboken6/*140*.dll",  # an older C++ runtime than Python's
)

# Of what each pattern matches in site-packages, only these names stay.
_QT_MODULES = ("Core", "Gui", "Svg", "Widgets")
ONLY = {
    "PySide6/*.pyd": [f"Qt{module}" for module in _QT_MODULES],
    "PySide6/*.dll": ["pyside6.abi3", *(f"Qt6{module}" for module in _QT_MODULES)],
    "PySide6/*/": ["plugins", "support"],
    "PySide6/plugins/*": ["iconengines", "imageformats", "platforms"],
    "PySide6/plugins/*/*": ["qsvg", "qsvgicon", "qwindows"],
    "scipy/*/": ["_external", "_lib", "linalg", "sparse", "special"],
}
