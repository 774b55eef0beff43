from . import words as words
from .envs.game import Game as Game
from .envs.make import make as make
from .envs.state import State as State
from .grid.move import Move as Move
from .grid.move_sets import MoveSet as MoveSet
from .knots.bounds import slice_genus as slice_genus
from .knots.bounds import slice_genus_many as slice_genus_many
from .knots.bounds import unknotting_number as unknotting_number
from .knots.bounds import unknotting_number_many as unknotting_number_many
from .knots.closures import closure_shares as closure_shares
from .knots.dataset import Dataset as Dataset
from .knots.dataset import load_dataset as load_dataset
from .knots.dataset import save_dataset as save_dataset
from .knots.diagram import Diagram as Diagram
from .knots.identify import identify as identify
from .knots.identify import identify_many as identify_many
from .knots.invariant_table import invariant_table as invariant_table
from .knots.parse import parse as parse
from .knots.proof_picture import draw_proof as draw_proof
from .knots.sample import sample as sample
from .knots.simplify import simplify as simplify
from .knots.simplify import simplify_many as simplify_many
from .proofs.certificate import Certificate as Certificate
from .table.names import knot_names as knot_names
from .table.small_knots import KNOT_NAMES as KNOT_NAMES

__version__: str
