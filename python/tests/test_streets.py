import crowdc

TOWN = {
    "a.vic": """IMPORT "std/traffic.hpts"  STREETS GRID 2 BY 2 BLOCK 80
        TRAFFIC cars OF car SIZE 6 RUNS Cruiser  GROUP people SIZE 4 RUNS Stroller"""
}


def test_a_world_lists_its_vehicles_apart_from_its_people():
    world = crowdc.World(TOWN)
    world.step(50)
    vehicles = world.vehicles
    assert list(vehicles.index) == [1, 2, 3, 4, 5, 6] and list(world.ids) == [7, 8, 9, 10]
    assert set(vehicles["kind"]) == {"car"} and set(vehicles["state"]) == {"cruising"}
    assert vehicles["speed"].max() > 5


def test_a_run_has_the_rows_and_the_totals_of_its_vehicles():
    run = crowdc.run(TOWN, duration=10)
    assert len(run.vehicles) == 600 and set(run.vehicles["length"]) == {4.5}
    assert run.summary.traffic["cars"].alive == 6 and round(run.summary.traffic["cars"].time) == 60
