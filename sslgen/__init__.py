"""When does unlabelled data help? Theory, simulation and learners behind the sslgen book."""

from sslgen.setting import Setting

__all__ = ["Setting"]
__version__ = "0.2.0"
