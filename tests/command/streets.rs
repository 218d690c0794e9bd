//! Maps as files, the outputs about vehicles, and mistakes in a scene's streets.

use std::fmt::Write;

use crate::project::Project;

const SCENE: &str = "IMPORT \"std/traffic.hpts\"  STREETS FILE \"town.osm\"
    TRAFFIC cars OF car SIZE 8 RUNS Cruiser  GROUP people SIZE 20 RUNS Stroller";

/// In thousandths of a degree from 50° N 8° E. The first has the id 1.
const NODES: [(i32, i32); 5] = [(0, -3), (0, 3), (0, 0), (-2, 0), (2, 0)];

/// Two roads of about 400 m that cross at node 3, with those tags on the second.
fn map(tags: &str) -> String {
    let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\">\n");
    for (id, (north, east)) in (1..).zip(NODES) {
        let [lat, lon] = [50.0 + f64::from(north) / 1e3, 8.0 + f64::from(east) / 1e3];
        writeln!(text, "<node id=\"{id}\" lat=\"{lat}\" lon=\"{lon}\"/>").unwrap();
    }
    let way = |id, nodes: [u8; 3], tags: &str| {
        let nodes = nodes.map(|node| format!("<nd ref=\"{node}\"/>")).concat();
        let tags = tags
            .split(';')
            .filter_map(|tag| tag.split_once('='))
            .map(|(k, v)| format!("<tag k=\"{k}\" v=\"{v}\"/>"));
        format!("<way id=\"{id}\">{nodes}{}</way>\n", String::from_iter(tags))
    };
    text + &way(1, [1, 3, 2], "highway=secondary;name=Große Straße") + &way(2, [4, 3, 5], tags) + "</osm>\n"
}

/// The same as `map("highway=residential")`, in OpenStreetMap's protocol buffers.
fn binary_map() -> Vec<u8> {
    fn varint(number: u64) -> Vec<u8> {
        if number < 128 {
            vec![number as u8]
        } else {
            [vec![number as u8 | 128], varint(number >> 7)].concat()
        }
    }
    let number = |field: u64, value: u64| [varint(field << 3), varint(value)].concat();
    let bytes = |field: u64, value: &[u8]| {
        [varint(field << 3 | 2), varint(value.len() as u64), value.into()].concat()
    };
    let signed = |value: i64| (value << 1 ^ value >> 63) as u64;
    let node = |(id, (north, east)): (i64, (i32, i32))| {
        let [lat, lon] = [50_000 + north, 8_000 + east].map(|it| signed(i64::from(it) * 10_000));
        bytes(1, &[number(1, signed(id)), number(8, lat), number(9, lon)].concat())
    };
    let way = |id, keys: &[u8], values: &[u8], deltas: [i64; 3]| {
        let nodes = deltas.map(|delta| varint(signed(delta))).concat();
        bytes(3, &[number(1, id), bytes(2, keys), bytes(3, values), bytes(8, &nodes)].concat())
    };
    let words = ["", "highway", "secondary", "name", "Große Straße", "residential"];
    let block = [
        bytes(1, &words.map(|word| bytes(1, word.as_bytes())).concat()),
        bytes(2, &Vec::from_iter((1..).zip(NODES).flat_map(node))),
        bytes(2, &[way(1, &[1, 3], &[2, 4], [1, 2, -1]), way(2, &[1], &[5], [4, -1, 2])].concat()),
    ];
    let blob = |(kind, data): (&str, Vec<u8>)| {
        let blob = bytes(1, &data);
        let header = [bytes(1, kind.as_bytes()), number(3, blob.len() as u64)].concat();
        [(header.len() as u32).to_be_bytes().into(), header, blob].concat()
    };
    [("OSMHeader", bytes(4, b"OsmSchema-V0.6")), ("OSMData", block.concat())].map(blob).concat()
}

fn project(map: &str) -> Project {
    Project::new(&[("a.vic", SCENE), ("town.osm", map)])
}

#[test]
fn a_map_gives_the_same_run_however_it_was_saved() {
    let hash = |bytes: &[u8]| {
        let project = project("");
        project.write("town.osm", bytes);
        project.run("a.vic --duration 30").summary["hash"].clone()
    };
    let clean = map("highway=residential");
    let expected = hash(clean.as_bytes());
    assert_eq!(
        hash(format!("\u{feff}{}", clean.replace('\n', "\r\n").replace('"', "'")).as_bytes()),
        expected
    );
    assert_eq!(hash(&binary_map()), expected);
}

#[test]
fn streets_have_the_names_of_the_map() {
    let reply = project(&map("highway=residential")).shell(
        "a.vic",
        "große_straße_2\ninteger n = 0; for (place it : places(map_entry)) { n++; } print(n);\n",
    );
    assert_eq!(reply.stdout, "große_straße_2\n4\n", "{}", reply.stderr);
}

#[test]
fn close_junctions_share_a_signal_and_keep_their_traffic_moving() {
    let signal = r#"><tag k="highway" v="traffic_signals"/></node>"#;
    let second = format!(
        r#"<node id="6" lat="50" lon="8.00055"{signal}<node id="7" lat="49.998" lon="8.00055"/><node id="8" lat="50.002" lon="8.00055"/>
        <way id="3"><nd ref="7"/><nd ref="6"/><nd ref="8"/><tag k="highway" v="residential"/></way><way"#
    );
    let map = map("highway=residential")
        .replacen(r#"lat="50" lon="8"/>"#, &format!(r#"lat="50" lon="8"{signal}"#), 1)
        .replacen(r#"<nd ref="2"/>"#, r#"<nd ref="6"/><nd ref="2"/>"#, 1)
        .replacen("<way", &second, 1);
    let project = project(&map);
    let reply = project.shell("a.vic", "places(junction)\nplaces(signal)\nphases(junction_2)\n");
    assert_eq!(reply.stdout, "[junction_1 junction_2]\n[junction_1]\n2\n", "{}", reply.stderr);
    let cars = &project.run("a.vic --duration 600").summary["traffic"]["cars"];
    assert!(cars["distance"].as_f64() > Some(8.0 * 600.0 * 5.0), "{cars}");
}

#[test]
fn a_tram_stop_need_not_lie_on_the_rails() {
    let stop = r#"<node id="9" lat="50.00005" lon="8.001"><tag k="railway" v="tram_stop"/><tag k="name" v="Zoo"/></node>"#;
    let map = map("railway=tram").replacen("<way", &format!("{stop}<way"), 1);
    assert_eq!(project(&map).shell("a.vic", "places(tram_stop)\n").stdout, "[tram_stop_zoo_1]\n");
}

#[test]
fn a_one_way_street_is_driven_one_way() {
    let project = project(&map("highway=residential;oneway=-1"));
    assert_eq!(project.call("run a.vic --duration 200 --vehicles v.csv").status, 0);
    let table = project.read("v.csv");
    assert!(table.starts_with("id,frame,x,y,heading,length,width\n"));
    let quarter_turns = table
        .lines()
        .skip(1)
        .map(|row| row.split(',').nth(4).unwrap().parse::<f64>().unwrap() / std::f64::consts::FRAC_PI_2);
    let [up, down] =
        [1.0, -1.0].map(|sign| quarter_turns.clone().filter(|it| (it - sign).abs() < 0.05).count());
    assert!(up == 0 && down > 100, "{up} and {down}");
}

#[test]
fn odd_values_and_missing_nodes_get_one_note() {
    let odd = map("highway=residential;maxspeed=fast;lanes=-3;layer=x")
        .replace("<nd ref=\"2\"/>", "<nd ref=\"2\"/><nd ref=\"99\"/>");
    let reply = project(&odd).call("run a.vic --duration 20");
    assert_eq!((reply.status, reply.stderr.matches("warning").count()), (0, 1), "{}", reply.stderr);
    assert!(
        reply.stderr.contains("1 way ends where its nodes are missing")
            && reply.stderr.contains("odd values"),
        "{}",
        reply.stderr
    );
}

#[test]
fn what_is_no_map_is_refused_by_its_cause() {
    let whole = map("highway=residential");
    let maps = [&whole[..whole.len() - 40], "", "<html><body>Too many requests</body></html>", "<osm></osm>"];
    insta::assert_snapshot!(maps.map(|map| project(map).transcript(&["check a.vic"])).concat());
}

#[test]
fn mistakes_in_streets_are_located() {
    let scenes = [
        "TRAFFIC cars OF car SIZE 3",
        "STREETS GRID 500 BY 500 BLOCK 80",
        "STREETS GRID 2 BY 2 BLOCK 10",
        "STREETS GRID 2 BY 2 BLOCK 80\nTRAFFIC vans OF van",
        "STREETS GRID 2 BY 2 BLOCK 80\nTRAFFIC cars OF car LENGTH 30 RADIUS 1",
        "STREETS GRID 1 BY 1 BLOCK 80\nTRAFFIC cars OF car SIZE 500",
        "STREETS GRID 2 BY 2 BLOCK 80\nTRAFFIC trams OF tram",
        "ROAD a ALONG (0 0) (100 0) LIMIT 50\nZEBRA AT (50 90)",
        "ROAD a ALONG (0 0) (1 + 2 0)\nTRAFFIC cars OF car GOES TO map_edge_1",
        "ROAD a ALONG (0 0) (300 0) ONE_WAY\nx POSITION (200 -3)\ny POSITION (100 -3)\nTRAFFIC b OF bus RATE 0.01 SERVES x, y",
        "ROAD a ALONG (0 0) (300 0)\nROAD b ALONG (150 100) (150 6)\nROUNDABOUT AT (50 0)",
    ];
    insta::assert_snapshot!(
        scenes.map(|scene| Project::new(&[("a.vic", scene)]).transcript(&["check a.vic"])).concat()
    );
}

#[test]
fn the_words_of_streets_are_still_names() {
    let scene = "CONST lanes 2  WALKABLE (0 0) (20 9)  road REGION (0 0) (5 5)  signals POSITION (9 4)  zebra POSITION (12 4)
        GROUP traffic SIZE lanes IN road GOES TO signals GOES TO zebra LEAVES";
    assert_eq!(Project::new(&[("a.vic", scene)]).run("a.vic").figures(["left"]), [2]);
}

#[test]
fn the_outputs_for_people_hold_no_vehicles() {
    let project = project(&map("highway=residential"));
    let run = project.run("a.vic --duration 90 --people people.csv --report report.html --table table.csv --gltf a.glb --usd a.usda --fps 2");
    assert!(run.summary["traffic"]["cars"]["left"].as_u64() > Some(0));
    assert_eq!(
        (run.figures(["spawned"]), project.read("people.csv").lines().count(), run.rows.len()),
        ([20], 21, 20 * 900)
    );
    assert!(
        project.read("report.html").contains("Mean speed, km/h")
            && project.read("table.csv").contains("cars.distance")
    );
    let cars = run.summary["traffic"]["cars"]["spawned"].as_u64().unwrap() as usize;
    let shot = project.read("a.usda");
    assert!((cars - 1..=cars).contains(&shot.matches("_paint\"").count()) && shot.contains("\"roadway\""));
}

#[test]
fn a_rewind_leaves_the_vehicles_of_a_straight_run() {
    let written = |input: &str| {
        let project = project(&map("highway=residential"));
        let reply = project.shell("a.vic --vehicles v.csv --measure vehicles:große_straße_1=m.csv", input);
        assert_eq!(reply.status, 0, "{}", reply.stderr);
        ["v.csv", "m.csv"].map(|name| project.read(name))
    };
    assert!(written(":step 500\n:rewind 233\n:step 333\n") == written(":step 600\n"));
}
