use super::{Checked, ensure};
use crate::engine::ResourceMasks;
use crate::model::{Machine, ResourceId};

/// Going from a resource to its mask, its state index and back is the identity, so no two
/// resources share a mask or an index.
pub(super) fn check(machine: &Machine, masks: &ResourceMasks) -> Checked {
    for (id, resource) in (0..).map(ResourceId).zip(&machine.resources) {
        let (name, mask) = (&resource.name, masks.mask(id));
        let index = ResourceMasks::state_index(mask);
        let members = resource.members.iter().fold(0, |all, &member| all | masks.mask(member));
        ensure!(
            members < 1 << index && mask == members | 1 << index,
            "the mask of {name} is not its members' bits and a higher one of its own"
        );
        ensure!(
            index < machine.resources.len() && masks.resource_at(index) == id,
            "the state index of {name} leads to another resource"
        );
    }
    Ok(())
}
