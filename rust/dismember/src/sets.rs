/// A union-find over the numbers from 0. A set goes by its lowest member.
#[derive(Clone)]
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, member: usize) -> usize {
        let mut member = member;
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Returns the joined set.
    pub fn join(&mut self, a: usize, b: usize) -> usize {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
        a.min(b)
    }

    /// Numbers the sets from 0, and gives each member's number.
    pub fn labels(&mut self) -> Vec<usize> {
        let (mut labels, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for member in 0..self.0.len() {
            let set = self.find(member);
            labels.push(if set == member { count } else { labels[set] });
            count += usize::from(set == member);
        }
        labels
    }
}
