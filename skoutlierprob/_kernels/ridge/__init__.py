"""Ridge regression among samples, with each sample's own group held out."""
