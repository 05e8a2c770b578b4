//! Which variable or field a name stands for, and which slot a variable takes.

use rustc_hash::FxHashMap;

use crate::symbol::Symbol;
use crate::syntax::{BodyId, Expr, Program, Variable};

#[derive(Clone, Copy)]
struct Binding {
    variable: Variable,
    /// It is the multiclass's `NAME`, or a `defvar` made from that.
    mentions_name: bool,
}

#[derive(Default)]
struct Scope {
    bindings: FxHashMap<Symbol, Binding>,
    /// The body whose fields come after these bindings and before those further out.
    fields_of: Option<BodyId>,
}

pub(super) struct Scopes {
    /// The first holds the global variables.
    scopes: Vec<Scope>,
    /// The slots that each open frame has given out.
    frames: Vec<u32>,
    /// The `NAME` of the multiclass being read.
    pub multiclass_name: Option<Variable>,
    /// Set whenever a name that depends on that `NAME` is looked up.
    pub mentioned_name: bool,
    pub is_in_class: bool,
}

impl Scopes {
    pub fn new() -> Self {
        let scopes = vec![Scope::default()];
        Self {
            scopes,
            frames: vec![0],
            multiclass_name: None,
            mentioned_name: false,
            is_in_class: false,
        }
    }

    pub fn open(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub fn open_fields(&mut self, body: BodyId) {
        self.scopes.push(Scope { fields_of: Some(body), ..Scope::default() });
    }

    pub fn close(&mut self) {
        self.scopes.pop();
    }

    pub fn open_frame(&mut self) {
        self.open();
        self.frames.push(0);
    }

    /// Gives the frame's size.
    pub fn close_frame(&mut self) -> u32 {
        self.close();
        self.frames.pop().expect("a frame is open")
    }

    pub fn allocate(&mut self) -> Variable {
        self.allocate_at(self.frames.len() - 1)
    }

    fn allocate_at(&mut self, level: usize) -> Variable {
        self.frames[level] += 1;
        Variable { level: level as u32, slot: self.frames[level] - 1 }
    }

    /// Gives `None` if the innermost scope has that name already.
    pub fn declare(&mut self, name: Symbol, mentions_name: bool) -> Option<Variable> {
        let binding = Binding { variable: self.allocate(), mentions_name };
        let scope = self.scopes.last_mut().expect("a scope is open");
        scope.bindings.insert(name, binding).is_none().then_some(binding.variable)
    }

    pub fn declare_global(&mut self, name: Symbol) -> Option<Variable> {
        let binding = Binding { variable: self.allocate_at(0), mentions_name: false };
        self.scopes[0].bindings.insert(name, binding).is_none().then_some(binding.variable)
    }

    /// Looks a name up everywhere but among the globals.
    pub fn local(&mut self, name: Symbol, program: &Program) -> Option<Expr> {
        for scope in self.scopes[1..].iter().rev() {
            if let Some(binding) = scope.bindings.get(&name) {
                self.mentioned_name |= binding.mentions_name;
                return Some(Expr::Variable(binding.variable));
            }
            if scope.fields_of.is_some_and(|body| program.field_type(body, name).is_some()) {
                return Some(Expr::OwnField(name));
            }
        }
        None
    }

    pub fn global(&self, name: Symbol) -> Option<Variable> {
        self.scopes[0].bindings.get(&name).map(|binding| binding.variable)
    }
}
