from .arrays import UNLABELLED as UNLABELLED
from .arrays import Box as Box
from .errors import Cancelled as Cancelled
from .errors import ScenebrushError as ScenebrushError
from .evidence import Click as Click
from .evidence import Evidence as Evidence
