//! Reads a module's functions, and writes it again with them in another order.

use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, Validator};

pub fn bodies(module: &[u8]) -> wasmparser::Result<Vec<&[u8]>> {
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        if let Payload::CodeSectionEntry(body) = payload? {
            bodies.push(body.as_bytes());
        }
    }
    Ok(bodies)
}

struct Reordering<'o> {
    order: &'o [usize],
    /// By each function's old index. Imports come first, and keep theirs.
    new_indices: Vec<u32>,
}

impl Reencode for Reordering<'_> {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.new_indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types: Vec<u32> = section.into_iter().collect::<Result<_, _>>()?;
        self.order.iter().for_each(|&old| _ = functions.function(types[old]));
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Result<(), Error> {
        let bodies: Vec<_> = section.into_iter().collect::<Result<_, _>>()?;
        self.order.iter().try_for_each(|&old| self.parse_function_body(code, bodies[old].clone()))
    }
}

pub fn with_order(module: &[u8], order: &[usize]) -> Result<Vec<u8>, Error> {
    let count = Validator::new().validate_all(module)?.as_ref().function_count();
    let imports = count - order.len() as u32;
    let mut new_indices: Vec<u32> = (0..count).collect();
    for (new, &old) in (imports..).zip(order) {
        new_indices[imports as usize + old] = new;
    }
    let mut output = Module::new();
    Reordering { order, new_indices }.parse_core_module(&mut output, Parser::new(0), module)?;
    let output = output.finish();
    Validator::new().validate_all(&output)?;
    Ok(output)
}
