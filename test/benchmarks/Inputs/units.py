"""Tests the parts of the harness that need no compiler."""

import math
import random
import tarfile
import tempfile
import unittest
from pathlib import Path

import offsets

from harness.benchmarks.estimates import Estimate, estimate_ratios
from harness.benchmarks.flagsets import parse_flag_sets
from harness.benchmarks.journal import Journal
from harness.benchmarks.results import Summary
from harness.benchmarks.running import describe_failure
from harness.benchmarks.suite import load_suite
from harness.benchmarks.tables import verdict
from harness.common.paths import BENCHMARKS
from harness.common.sources import derive_source_entries, unpack


class Statistics(unittest.TestCase):
    def test_geometric_mean(self):
        programs, mean = estimate_ratios({"a": [2.0] * 4, "b": [8.0] * 4}, 4)
        self.assertAlmostEqual(programs["a"].value, 2)
        self.assertAlmostEqual(mean.value, 4)

    def test_outliers_do_not_move_the_estimate(self):
        _, mean = estimate_ratios({"a": [1.02] * 10 + [9, 0.5]}, 12)
        self.assertAlmostEqual(mean.value, 1.02)

    def test_one_layout_gives_no_interval(self):
        self.assertIsNone(estimate_ratios({"a": [1, 2, 3]}, 1)[1].interval)

    def test_interval_covers_the_truth_when_layouts_dominate_the_noise(self):
        rng = random.Random(1)
        covered = 0
        for _ in range(40):
            luck = [rng.gauss(0, 0.03) for _ in range(12)]
            ratios = [1.02 * math.exp(x + rng.gauss(0, 0.005)) for x in luck * 5]
            estimate = estimate_ratios({"a": ratios}, 12)[1]
            covered += estimate.includes(1.02)
            self.assertLess(estimate.interval[1] - estimate.interval[0], 0.1)
        self.assertGreaterEqual(covered, 35)

    def test_a_biased_control_voids_the_result(self):
        def judge(interval):
            return verdict({"control": Summary({}, Estimate(1.01, interval))})

        self.assertIn("Not a result", judge((1.005, 1.015)))
        self.assertNotIn("Not a result", judge((0.995, 1.025)))

    def test_slow_starts_are_weighed_against_noise(self):
        starts = [offsets.Start(n, n, 1, 1.2) for n in range(20)]
        slow = offsets.Start(99, 99, 1, 1.5)
        self.assertEqual(offsets.slow_starts([*starts, slow], 15), [slow])
        self.assertTrue(offsets.is_excess(5, 0))
        self.assertFalse(offsets.is_excess(5, 3))
        self.assertFalse(offsets.is_excess(0, 0))


class FlagSets(unittest.TestCase):
    def test_oscar_modes_differ_in_their_options_alone(self):
        library = {"oscar": Path(__file__)}
        _, _, *modes = parse_flag_sets(["oscar-modes"], library.__getitem__)
        self.assertTrue(all(mode.is_allocator and not mode.flags for mode in modes))
        self.assertEqual(len({mode.settings for mode in modes}), 4)

    def test_asan_is_an_allocator_that_needs_a_build(self):
        asan = parse_flag_sets(["asan"], Path)[-1]
        self.assertTrue(asan.is_allocator)
        self.assertEqual(asan.flags, ("-fsanitize=address",))


class Failures(unittest.TestCase):
    def test_a_report_gives_its_headline_without_addresses(self):
        report = "==1==ERROR: Backstop: double-free on address 0x10 at pc 0x20\n#0 free"
        self.assertEqual(
            describe_failure(-6, report), "died of signal 6: Backstop: double-free"
        )

    def test_the_time_limit_is_not_called_a_crash(self):
        warning = "launch: the program ran for over 120 seconds"
        self.assertEqual(describe_failure(-9, warning), "ran for over 120 seconds")


class Files(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_journal_survives_a_torn_line(self):
        path = self.folder / "journal"
        Journal(path).add("one", {"plain": [1]})
        path.write_text(path.read_text() + '\n{"two": {"pla')
        Journal(path).add("three", {"plain": [3]})
        self.assertEqual(list(Journal(path).rounds), ["one", "three"])

    def test_source_entries_follow_the_binary_ones(self):
        (self.folder / "sources.list.d").mkdir()
        (self.folder / "sources.list").write_text(
            "deb [arch=amd64] file:/a stable main\n# deb file:/off stable main\n"
        )
        (self.folder / "sources.list.d/b.sources").write_text(
            "Types: deb\nURIs: file:/b\n"
        )
        (self.folder / "sources.list.d/c.list.save").write_text(
            "deb file:/c old main\n"
        )
        derive_source_entries(self.folder, self.folder / "out")
        self.assertEqual(
            [path.read_text() for path in sorted((self.folder / "out").iterdir())],
            [
                "deb-src [arch=amd64] file:/a stable main\n# deb file:/off stable main\n",
                "Types: deb-src\nURIs: file:/b\n",
            ],
        )

    def test_a_tarball_needs_no_top_folder(self):
        for top in ("top/", "./", ""):
            with tarfile.open(self.folder / "a.tar", "w") as tar:
                tar.addfile(tarfile.TarInfo(f"{top}Makefile"))
                tar.addfile(tarfile.TarInfo(f"{top}lib/a.c"))
            tree = self.folder / f"tree{len(top)}"
            unpack(self.folder / "a.tar", tree)
            self.assertEqual(
                sorted(p.name for p in tree.iterdir()), ["Makefile", "lib"]
            )

    def test_the_real_suite_is_well_formed(self):
        suite = load_suite(BENCHMARKS / "programs" / "programs.toml")
        quick = {program.name for program in suite if program.quick}
        self.assertEqual(quick, {"bzip2", "lua", "re2", "sqlite"})
        for program in suite:
            for name in program.build_files:
                self.assertTrue((program.home / name).is_file(), name)


unittest.main()
