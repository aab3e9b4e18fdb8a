//! Unpacks a zip by the rule of the editor's Asset Library, whose installer no script can start.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use zip::ZipArchive;

/// A folder that holds all of the zip is left out.
pub fn install(zip: &Path, project: &Path) -> Result<()> {
    Ok(ZipArchive::new(File::open(zip)?)?.extract_unwrapped_root_dir(project, |_| true)?)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::packaging::write_zip;

    #[test]
    fn a_lone_top_level_folder_is_stripped() {
        let folder = tempfile::tempdir().unwrap();
        let [content, zip, project] = ["content", "asset.zip", "project"].map(|name| folder.path().join(name));
        fs::create_dir_all(content.join("addons/asset")).unwrap();
        fs::write(content.join("addons/asset/file"), "").unwrap();
        write_zip(&content, &zip).unwrap();
        install(&zip, &project).unwrap();
        assert!(project.join("asset/file").is_file());
    }
}
