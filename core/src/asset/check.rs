//! Finds the faults that a window would. A build with none cannot decode an image, and only looks for its file.

use super::model::Picture;
use super::{AssetPath, Assets};
use crate::Result;

impl Assets {
    pub(crate) fn check_drawn_model(&self, path: &AssetPath) -> Result<()> {
        let checked = self.model(path)?.pictures.iter().try_for_each(|picture| match picture {
            Picture::File(file) => self.check_texture(file),
            #[cfg(feature = "render")]
            Picture::Embedded(_) => picture.image(self).map(drop),
            #[cfg(not(feature = "render"))]
            Picture::Embedded(_) => Ok(()),
            Picture::Faulty(error) => Err(error.clone()),
        });
        checked.map_err(|error| error.context(format_args!("a texture of the model `{path}`")))
    }

    pub(crate) fn check_texture(&self, path: &AssetPath) -> Result<()> {
        #[cfg(feature = "render")]
        return self.load::<super::Image>(path).map(drop);
        #[cfg(not(feature = "render"))]
        self.file(path).map(drop).map_err(|error| error.context(format_args!("cannot load the texture `{path}`")))
    }
}
