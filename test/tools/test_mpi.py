"""examples/heat_mpi.c under Open MPI, on this machine alone."""

import json
import os
import socket
import unittest
from pathlib import Path

from optional_dependency import give_up, require_commands
from support import BUILD, LOADER, YOKE, CommandTest, Result, run

HEAT = BUILD / "examples" / "heat_mpi"
HOST = {"ONEAPI_DEVICE_SELECTOR": "native_cpu:*"}
GPUS = {
    "ONEAPI_DEVICE_SELECTOR": "cuda:*",
    "LD_LIBRARY_PATH": os.environ["SIMULATED_CUDA"],
    "YOKE_SIM_DEVICES": "4",
    "YOKE_SIM_MEMORY_MIB": "64",
}
# Shared memory and loopback, and no search for networks, displays or GPUs.
ONE_MACHINE = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "HWLOC_COMPONENTS": "-gl,-opencl",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


class Ranks(CommandTest):
    def mpirun(self, ranks: int, *command: str | Path, **variables: str | Path) -> Result:
        # Open MPI 4.1 can crash when it has input for a rank that has ended.
        result = run(
            *("mpirun", "--oversubscribe", "--stdin", "none", "-n", str(ranks), *command),
            **ONE_MACHINE,
            **variables,
            YOKE_KERNEL_CACHE_DIR=self.scratch / "cache",
        )
        self.expect(result, 0)
        return result

    def test_any_number_of_ranks_gives_the_same_field(self) -> None:
        alone = run(HEAT.with_name("heat"), **HOST, YOKE_KERNEL_CACHE="off").stdout.splitlines()[-1]
        fields = set()
        for node in (HOST, GPUS):
            for ranks in (1, 2, 4):
                field = self.scratch / "field"
                self.expect(self.mpirun(ranks, HEAT, field, **node), 0, alone)
                fields.add(field.read_bytes())
                field.unlink()
        self.assertEqual([len(field) for field in fields], [96 * 64 * 8])

    def test_each_rank_has_its_own_device_and_timeline(self) -> None:
        record = f'YOKE_SIM_LAUNCH_FILE="$0/launches-$OMPI_COMM_WORLD_RANK" exec "{HEAT}"'
        trace = f"--trace=timeline:{self.scratch}/rank-%r.json"
        for choice in ([], ["--by-rank"]):
            self.mpirun(4, YOKE, "run", *choice, trace, "sh", "-c", record, self.scratch, **GPUS)
            for rank in range(4):
                launches = self.scratch / f"launches-{rank}"
                lines = launches.read_text().splitlines()
                self.assertEqual([json.loads(line)["device"] for line in lines], [rank] * 101)
                timeline = self.scratch / f"rank-{rank}.json"
                self.assertIn(
                    f"heat_mpi, rank {rank} on {socket.gethostname()}", timeline.read_text()
                )
                launches.unlink()
                timeline.unlink()

    def test_many_ranks_fill_an_empty_kernel_cache_at_once(self) -> None:
        saxpy = HEAT.with_name("saxpy")
        for compiles in (True, False):
            result = self.mpirun(12, saxpy, **HOST, UR_LOG_NATIVE_CPU="info")
            self.assertEqual(result.stdout, "y[999999] = 1999999\n" * 12)
            self.assertEqual("compiling" in result.stderr, compiles)
            entries = [path.name for path in (self.scratch / "cache").glob("*/*")]
            self.assertRegex(" ".join(entries), r"^[0-9a-f]{16} [0-9a-f]{16}$")

    def test_no_library_needs_mpi(self) -> None:
        self.expect(run("ldd", HEAT), 0, "libmpi")
        libraries = [LOADER, YOKE, *BUILD.glob("libur_adapter_*.so.0")]
        self.assertNotIn("libmpi", run("ldd", *libraries).stdout)


require_commands("mpirun")
if not HEAT.exists():
    give_up("Open MPI's headers; install them and run `meson setup --reconfigure`")
unittest.main()
