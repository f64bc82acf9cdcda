"""Every kind of op, with its shape inference."""

from eqsat.ir.ops import lifting as lifting
from eqsat.ir.ops.boxes import *  # noqa: F403
from eqsat.ir.ops.compute import *  # noqa: F403
from eqsat.ir.ops.convolution import *  # noqa: F403
from eqsat.ir.ops.declared import *  # noqa: F403
from eqsat.ir.ops.dynamic import *  # noqa: F403
from eqsat.ir.ops.extended import *  # noqa: F403
from eqsat.ir.ops.hlo import *  # noqa: F403
from eqsat.ir.ops.lanewise import *  # noqa: F403
from eqsat.ir.ops.layout import *  # noqa: F403
from eqsat.ir.ops.memory import *  # noqa: F403
from eqsat.ir.ops.packing import *  # noqa: F403
from eqsat.ir.ops.positions import *  # noqa: F403
from eqsat.ir.ops.products import *  # noqa: F403
from eqsat.ir.ops.reductions import *  # noqa: F403
from eqsat.ir.ops.sliding import *  # noqa: F403
from eqsat.ir.ops.sources import *  # noqa: F403
from eqsat.ir.ops.structure import *  # noqa: F403
from eqsat.ir.ops.tensor_parts import *  # noqa: F403
from eqsat.ir.ops.tensor_shapes import *  # noqa: F403
from eqsat.ir.ops.tpu import *  # noqa: F403
from eqsat.ir.ops.triton import *  # noqa: F403
from eqsat.ir.ops.views import Contraction as Contraction
from eqsat.ir.ops.views import ContractionInto as ContractionInto
from eqsat.ir.ops.views import View as View
