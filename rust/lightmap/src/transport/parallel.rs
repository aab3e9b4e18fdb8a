//! Work on all cores.

#[expect(clippy::disallowed_methods, reason = "only an editor that can bake comes here, which that on the web cannot")]
pub fn parallel_map<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(threads).max(256));
        let workers: Vec<_> = parts.map(|part| scope.spawn(|| part.iter().map(&map).collect::<Vec<U>>())).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
