//! Comments that allow warnings.

use super::marked;

#[test]
fn a_comment_allows_its_own_line_or_the_next() {
    let script = "
        SMACHINE Main; { INITIAL a; STATES { a;
          same;  // allow(unreachable-state)
          below;                                        //~ unreachable-state
          // allow(never-true, unreachable-state): it is for later
          // Another comment may come between.
          /* allow(unused-name) */
          above;
          next;                                         //~ unreachable-state
          // allow(never-true)
          other;                                        //~ unreachable-state
          // allow(unreachable-state)

          far;                                          //~ unreachable-state
          /* allow(unreachable-state) */ inline;
        } }
        // allow(unreachable-state)";
    marked(&[("a.hpts", script)]);
    marked(&[("a.hpts", &script.replace('\n', "\r\n"))]);
}

#[test]
fn it_works_in_every_language_and_stage_and_for_one_whole_file() {
    let scene = "
        IMPORT \"a.sobj\" IMPORT \"a.hpts\"
        WALKABLE (0 0) (9 9)
        off POSITION (50 50) TAG far  # allow(in-wall)
        // allow(moved, no-effect)
        GROUP twins AT (5 5) (5 5) GOAL_CHANGING DOES NOTHING
        CONST spare 1                                   #~ unused-name
        # allow-file(never-awaited)
        event noon WHEN TIME 1";
    let machines = "CONST integer idle = 1;\nCONST integer lazy = 1;\n// allow-file(unused-name)";
    let objects = "# allow(unused-name)\nOBJECT crate\n  VAR size 1 #~ unused-name\nEND";
    marked(&[("a.vic", scene), ("a.hpts", machines), ("a.sobj", objects)]);
}

#[test]
fn an_error_cannot_be_allowed_and_prose_is_no_directive() {
    let script = "
        // allow(late) arrivals to sit down
        // allow(guest);
        // allow(1 + 2)
        // We allow(nothing) here.
        // allow()
        /* allow(never-ture) */                         //~ unknown-code
        /* allow(never-true, größe) */
        /* allow(never-true, nonsense) as agreed */     //~ unknown-code
        /* allow(type-mismatch) */                      //~ unknown-code
        CONST integer half = 0.5;                       //~ type-mismatch
        // allow(misplaced)
        FUNCTION void f() {{ break; }}                  //~ misplaced";
    insta::assert_snapshot!(marked(&[("a.hpts", script)]));
}
