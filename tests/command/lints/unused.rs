//! Names that nothing uses.

use super::marked;

#[test]
fn unused_names_in_all_three_languages() {
    let scene = "
        IMPORT \"a.hpts\" IMPORT \"a.sobj\" IMPORT \"std/walking.hpts\"
        CONST spare 1                                   #~ unused-name
        CONST many 2
        attic POSITION (1 1)                            #~ unused-name
        shop POSITION (2 2) TAG shops
        SOBJ box OF crate POSITION (5 5) WITH weight = 2
        GROUP g SIZE many OF Cat RUNS Derived(1, 2)";
    let machines = "
        CONST integer idle = 1;                         //~ unused-name
        CONST integer for_template = 1;
        GLOBAL integer tally;                           //~ unused-name
        ENUM Lone { x }                                 //~ unused-name
        ENUM Mood { glad, cross }
        RESOURCES hand,
          foot;                                         //~ unused-name
        RESOURCES hand;
        ACTION Nap() {{ }}                              //~ unused-name
        AGENT Dog; { ATTRIBUTES { float age; } }        //~ unused-name
        AGENT Cat; { ATTRIBUTES { float age;
          float fur; } }                                //~ unused-name
        SMACHINE Spare; { INITIAL s; STATES { s; } }    //~ unused-name
        SMACHINE Base; { PARAMS integer _ignored,
            integer extra;                              //~ unused-name
          VARIABLES { integer for_heirs; integer shown;
            integer laps; }                             //~ unused-name
          OUT shown; INITIAL s; STATES { s USES hand; } }
        SMACHINE Derived EXTENDS Base; { ON START {{
          integer i;                                    //~ unused-name
          for (agent other : neighbors(2)) { integer i = 1; print(i, for_heirs, glad, nearest(2).age, box.full); } }} }";
    let objects = "
        TEMPLATE unplugged:                             #~ unused-name
          VAR size for_template
        END
        OBJECT barrel                                   #~ unused-name
        END
        OBJECT crate
          VAR  weight 1
          VAR  full true
          VAR  colour 3                                 #~ unused-name
          POS  side (1 0)                               #~ unused-name
          PART lid
        END";
    insta::assert_snapshot!(marked(&[("a.vic", scene), ("a.hpts", machines), ("a.sobj", objects)]));
}

#[test]
fn an_attribute_that_only_the_library_reads_is_used() {
    let types =
        "IMPORT \"std/mob.hpts\"; AGENT Shy EXTENDS LedRioter; { ATTRIBUTES { float hiding_time = 600;
        float shyness; } }                              //~ unused-name";
    marked(&[("a.vic", "IMPORT \"a.hpts\" GROUP g OF Shy"), ("a.hpts", types)]);
}

#[test]
fn a_place_that_a_group_may_draw_is_used() {
    for groups in ["GROUP g", "GROUP g DOES NOTHING SPLIT"] {
        marked(&[("a.vic", &format!("attic POSITION (1 1) {groups}\nCONST spare 1 #~ unused-name"))]);
    }
}

#[test]
fn in_a_file_of_helpers_only_what_no_importer_could_use_is_reported() {
    let helpers = "
        CONST integer offered = 1;
        SMACHINE Base; { VARIABLES { integer for_heirs; } INITIAL s; STATES { s; } }
        FUNCTION integer one(integer n) {{ return 1; }} //~ unused-name";
    marked(&[("a.hpts", helpers)]);
}
