//! Edits and restores. Each succeeds whole, or changes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crowdc_compiler::Program;

use crate::error::{OWN_FAULT, StartError};
use crate::migrate::id_map::IdMap;
use crate::migrate::schema::Schema;
use crate::migrate::snapshot::Snapshot;
use crate::world::World;
use crate::world::loading::{Keeping, Origin};

impl World {
    /// Goes on with another program, or else changes nothing. Returns what had to be reset.
    pub fn edit(&mut self, program: Program) -> Result<Vec<String>, StartError> {
        self.attempt(|world, before| world.change_program(program, before))
    }

    /// Goes on from a snapshot, or else changes nothing. Returns what had to be reset.
    pub fn restore(&mut self, program: Program, snapshot: Snapshot) -> Result<Vec<String>, StartError> {
        self.attempt(|world, _| world.open(program, snapshot))
    }

    /// The catch keeps a running world from a forged snapshot that the validation has let through.
    pub(super) fn open(&mut self, program: Program, snapshot: Snapshot) -> Result<Vec<String>, StartError> {
        catch_unwind(AssertUnwindSafe(|| self.load_snapshot(program, snapshot)))
            .unwrap_or_else(|_| Err(StartError::Refused(OWN_FAULT.into())))
    }

    pub(super) fn change_program(
        &mut self,
        program: Program,
        before: &Snapshot,
    ) -> Result<Vec<String>, StartError> {
        let mut id_map = IdMap::new(before.schema.clone(), program).map_err(StartError::Refused)?;
        self.processes().cancel_changed_processes(&mut id_map).map_err(StartError::Fault)?;
        let keeping = Keeping::over(&id_map);
        let state = self.give_up_state(keeping != Keeping::RoutesAndBodies);
        self.load(id_map, state, keeping, Origin::Edit)
    }

    pub(super) fn load_snapshot(
        &mut self,
        program: Program,
        snapshot: Snapshot,
    ) -> Result<Vec<String>, StartError> {
        let id_map = IdMap::new(snapshot.schema, program).map_err(StartError::Refused)?;
        let keeping = Keeping::between(&Schema::of(&self.shared.program), &id_map.new);
        self.load(id_map, snapshot.state, keeping, Origin::Snapshot)
    }

    /// If `change` fails, the world is put back as it was.
    pub(super) fn attempt<T: Send>(
        &mut self,
        change: impl FnOnce(&mut World, &Snapshot) -> Result<T, StartError> + Send,
    ) -> Result<T, StartError> {
        self.on_own_thread(|world| world.or_put_back(world.snapshot(), change))
    }

    /// `before` is the world as it is now.
    pub(super) fn or_put_back<T>(
        &mut self,
        before: Snapshot,
        change: impl FnOnce(&mut World, &Snapshot) -> Result<T, StartError>,
    ) -> Result<T, StartError> {
        let program = self.shared.program.clone();
        let fault = self.fault.clone();
        let written = (self.log.printed.len(), self.log.trace.len(), self.log.losses.len());
        let outcome = change(self, &before);
        if outcome.is_err() {
            self.load_snapshot((*program).clone(), before)?;
            self.log.printed.truncate(written.0);
            self.log.trace.truncate(written.1);
            self.log.losses.truncate(written.2);
            self.fault = fault;
        }
        outcome
    }
}
