//! Shares a floor's ground out among its people, as a Voronoi diagram that walls bound.
//!
//! A kernel around each person would be simpler, but it counts one who stands alone in a corner as a dense crowd.

use super::grid::Grid;

/// Nobody gets more than this many square metres. It is more than level A asks for.
pub const MOST_AREA: f64 = 4.0;

const NOBODY: u32 = u32::MAX;

/// The ground of those who stand in one cell.
struct Patch {
    centre: [u32; 2],
    people: u32,
    cells: u32,
}

/// Adds the people per square metre to each cell that falls to somebody. `standing` has each person's cell.
pub fn add_densities(grid: &Grid, standing: &[usize], densities: &mut [f32]) {
    let columns = grid.layout.columns as u32;
    let place_of = |cell: u32| [cell % columns, cell / columns];
    let cell_area = grid.layout.side * grid.layout.side;
    let most_cells = (MOST_AREA / cell_area).ceil() as u32;

    let mut owners = vec![NOBODY; grid.len()];
    let mut patches: Vec<Patch> = Vec::new();
    let mut taken = Vec::new();
    for &cell in standing {
        if owners[cell] == NOBODY {
            owners[cell] = patches.len() as u32;
            patches.push(Patch { centre: place_of(cell as u32), people: 0, cells: 1 });
            taken.push(cell as u32);
        }
        patches[owners[cell] as usize].people += 1;
    }

    // By the square of the distance in cells: the cells that a patch has reached, each with that patch.
    let mut claims: Vec<Vec<[u32; 2]>> = vec![Vec::new(); (most_cells * most_cells) as usize + 1];
    let reach_on =
        |claims: &mut [Vec<[u32; 2]>], owners: &[u32], cell: u32, centre: [u32; 2], least: usize| {
            for next in grid.neighbours(cell).filter(|&next| owners[next as usize] == NOBODY) {
                let [x, y] = place_of(next);
                let squared = x.abs_diff(centre[0]).pow(2) + y.abs_diff(centre[1]).pow(2);
                claims[(squared as usize).clamp(least, claims.len() - 1)].push([next, owners[cell as usize]]);
            }
        };
    for (&cell, patch) in taken.iter().zip(&patches) {
        reach_on(&mut claims, &owners, cell, patch.centre, 0);
    }
    for squared in 0..claims.len() {
        while let Some([cell, owner]) = claims[squared].pop() {
            let patch = &mut patches[owner as usize];
            if owners[cell as usize] == NOBODY && patch.cells < patch.people * most_cells {
                owners[cell as usize] = owner;
                patch.cells += 1;
                taken.push(cell);
                reach_on(&mut claims, &owners, cell, patch.centre, squared);
            }
        }
    }

    for cell in taken {
        let patch = &patches[owners[cell as usize] as usize];
        densities[cell as usize] += (f64::from(patch.people) / (f64::from(patch.cells) * cell_area)) as f32;
    }
}
