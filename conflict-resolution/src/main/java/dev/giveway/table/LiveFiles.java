package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.storage.StoragePath;
import java.util.List;

/** A table's live files at one listing. Only a merge-on-read table has log files. */
public record LiveFiles(List<BaseFile> baseFiles, List<StoragePath> logFiles) {}
