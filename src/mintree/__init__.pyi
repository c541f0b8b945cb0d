from .api import solve as solve
from .data.dataset import Dataset as Dataset
from .errors import CheckError as CheckError
from .errors import InputError as InputError
from .errors import SolverCrash as SolverCrash
from .estimator import MinTreeClassifier as MinTreeClassifier
from .estimator import MinTreeClassifierCV as MinTreeClassifierCV
from .problem.budget import Budget as Budget
from .problem.goal import Goal as Goal
from .problem.limits import Limits as Limits
from .problem.objective import Objective as Objective
from .problem.options import Option as Option
from .problem.problem import Problem as Problem
from .problem.result import Interrupted as Interrupted
from .problem.result import Result as Result
from .solving.decision import DecisionSolver as DecisionSolver
from .solving.registry import get_solver as get_solver
from .solving.run import Run as Run
from .solving.solver import Library as Library
from .solving.solver import Solver as Solver
from .tree.ensemble import Ensemble as Ensemble
from .tree.rank_tree import RankEnsemble as RankEnsemble
from .tree.rank_tree import RankTree as RankTree
from .tree.tree import Tree as Tree

__version__: str
