//! The discrete-event simulation: a [`World`] plays a plan and writes down what happens.

mod discovery;
mod env;
mod fault;
mod invariants;
mod job;
mod packet;
mod process;
mod queue;
mod world;

pub use world::World;
