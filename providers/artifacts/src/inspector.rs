//! The source for `--inspect-images`, which downloads images to find the versions of the Go modules in them.

use std::path::PathBuf;

use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, stream};
use holdshort_model::facts::{GoModules, Inspections};
use holdshort_model::{Fact, Facts, Gap, ImageRef, Request, Source, Stage, quote};

use crate::Routes;
use crate::http::Http;
use crate::registry::Registries;

/// The number of images to inspect at once. Unpacking each one uses a CPU core.
const AT_ONCE: usize = 3;

pub struct Inspector {
    pub routes: Routes,
    pub cache: Option<PathBuf>,
}

impl Inspector {
    async fn inspect(&self, request: Request<'_>) -> Result<GoModules, Gap> {
        let Inspections { images, modules: wanted } = request.earlier.get().whole()?;
        let http = &Http::new(request.deadline);
        let registries = &Registries::new(http);
        let inspect = |(done, image): (u64, ImageRef)| async move {
            request.progress.report("images", done, Some(images.len() as u64));
            let found =
                async { registries.modules(&self.routes.image(&image)?, self.cache.as_deref()).await }.await;
            let kept = found.map(|all| {
                all.into_iter()
                    .filter(|(module, _)| wanted.contains(module))
                    .map(|(module, version)| (module, quote(&version)))
                    .collect()
            });
            (image, kept)
        };
        Ok(GoModules(
            stream::iter((0..).zip(images.clone())).map(inspect).buffer_unordered(AT_ONCE).collect().await,
        ))
    }
}

impl Source for Inspector {
    fn stage(&self) -> Stage {
        Stage::Surroundings
    }

    fn provides(&self) -> Vec<&'static str> {
        vec![GoModules::ID]
    }

    fn collect<'a>(&'a self, request: Request<'a>) -> BoxFuture<'a, Facts> {
        self.inspect(request).map(Facts::of).boxed()
    }
}
