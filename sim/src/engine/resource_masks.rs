use super::bits::{highest_bit, set_bits};
use crate::model::{Machine, ResourceId};

/// A bit mask for each resource of a machine.
///
/// A kind of unit has one bit. A group has its members' bits and a higher one of its own. So the
/// highest set bit tells resources apart, and is the index of a resource's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceMasks {
    /// By resource id.
    masks: Vec<u64>,
    /// By state index.
    ids: Vec<ResourceId>,
}

/// A machine has more resources than a mask has bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the model has {0} resources, and the limit is 64")]
pub struct TooManyResources(usize);

impl ResourceMasks {
    /// # Errors
    /// If the machine has more than 64 resources.
    pub fn new(machine: &Machine) -> Result<Self, TooManyResources> {
        let resources = &machine.resources;
        if resources.len() > 64 {
            return Err(TooManyResources(resources.len()));
        }
        let mut ids: Vec<_> = (0..resources.len() as u16).map(ResourceId).collect();
        ids.sort_by_key(|id| resources[id.index()].is_group());
        let mut masks = vec![0; resources.len()];
        for (index, id) in ids.iter().enumerate() {
            let members = resources[id.index()].members.iter();
            let members = members.filter_map(|member| masks.get(member.index()));
            masks[id.index()] = members.fold(1 << index, |mask, member| mask | member);
        }
        Ok(Self { masks, ids })
    }

    pub fn mask(&self, resource: ResourceId) -> u64 {
        self.masks[resource.index()]
    }

    pub fn state_index(mask: u64) -> usize {
        highest_bit(mask)
    }

    pub fn resource_at(&self, state_index: usize) -> ResourceId {
        self.ids[state_index]
    }

    pub(crate) fn index_of(&self, resource: ResourceId) -> usize {
        Self::state_index(self.mask(resource))
    }

    /// A group's mask without its own bit. Empty for a kind of unit.
    pub(crate) fn members_at(&self, state_index: usize) -> u64 {
        self.mask(self.ids[state_index]) & !(1 << state_index)
    }

    /// The resource of each bit.
    pub(crate) fn resources_in(&self, bits: u64) -> impl Iterator<Item = ResourceId> {
        set_bits(bits).map(|index| self.ids[index])
    }
}
