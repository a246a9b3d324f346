"""Turn video captions into datasets of how actions are done.

Everything that a program needs is a name of this package, and each command is a function here. A name's module loads
on first use, so importing the package is instant.
"""

import lazy_loader

__version__ = "0.1.0"

# The names are listed once, in __init__.pyi, where type checkers read them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
