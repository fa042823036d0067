"""The root's extras name every package of ours that they need by its path, so that pip asks no index for one."""

import itertools

import pytest
from packaging.requirements import Requirement

from support.installs import FOLDERS, project

ROOT_PROJECT = project(".")["project"]
EXTRAS = ROOT_PROJECT["optional-dependencies"]
SYSTEMS = [
    {"sys_platform": system, "platform_machine": machine, "python_version": f"3.{minor}"}
    for (system, machine), minor in itertools.product(
        [
            *itertools.product(["linux"], ["x86_64", "aarch64"]),
            *itertools.product(["darwin"], ["x86_64", "arm64"]),
            *itertools.product(["win32"], ["AMD64", "ARM64"]),
        ],
        range(11, 16),
    )
]


def ours(lines, system):
    wanted = [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(system)]
    return {each.name: each for each in wanted if each.name.startswith("p3d")}


@pytest.mark.parametrize("extra", EXTRAS)
def test_an_extra_gives_the_path_of_each_package_that_it_needs(extra):
    for system in SYSTEMS:
        named = ours(ROOT_PROJECT["dependencies"] + EXTRAS[extra], system)
        for name, requirement in named.items():
            package = project(FOLDERS[name])["project"]
            assert requirement.url == "{root:uri}/" + FOLDERS[name]
            assert requirement.extras <= set(package.get("optional-dependencies", ()))
            assert ours(package["dependencies"], system).keys() <= named.keys(), (name, system)


def test_every_package_and_each_of_its_extras_can_be_asked_for():
    offered = [Requirement(line) for line in itertools.chain(ROOT_PROJECT["dependencies"], *EXTRAS.values())]
    assert {each.name for each in offered} == set(FOLDERS)
    assert {(each.name, extra) for each in offered for extra in each.extras} == {
        (name, extra)
        for name, folder in FOLDERS.items()
        for extra in project(folder)["project"].get("optional-dependencies", ())
    }
