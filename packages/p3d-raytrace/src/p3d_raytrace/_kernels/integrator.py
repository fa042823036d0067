"""How every integrator begins."""

from collections.abc import Callable

from p3d_cpu.memory import address_of, call, load
from p3d_cpu.vector import bits
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._kernels.readers import view_at, worker_at

Step = Callable[[View, Worker, int], None]


def integrator(missed: Step, struck: Step) -> Callable[[int, int, int], None]:
    """A kernel for `View.shade`. It hands `struck` the lanes that hit something, with `Worker.hits` filled in."""

    def shade(view_address: int, worker_address: int, lanes: int) -> None:
        view, worker = view_at(view_address), worker_at(worker_address)
        hit = lanes & bits(load(worker.rays.owner, 0) >= 0)
        if hit != lanes:
            missed(view, worker, lanes & ~hit)
        if hit:
            call(view.describe, view_address, address_of(worker.rays), address_of(worker.hits), hit)
            struck(view, worker, hit)

    return shade
