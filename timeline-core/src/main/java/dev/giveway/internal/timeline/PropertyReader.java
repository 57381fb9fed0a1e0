package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.DecodedFileCache;
import dev.giveway.internal.metadata.HudiWriterProperties;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The last read values of {@code hoodie.properties} and Giveway's settings. Thread-safe. */
final class PropertyReader {
  private final Storage storage;
  private final DecodedFileCache<TableConfig> decodedConfig = new DecodedFileCache<>();
  private final DecodedFileCache<Settings> decodedSettings = new DecodedFileCache<>();
  private volatile TableConfig config = new TableConfig(Map.of());
  private volatile Settings settings = Settings.NONE;

  PropertyReader(Storage storage) {
    this.storage = storage;
    refresh();
  }

  TableConfig getConfig() {
    return config;
  }

  Settings getSettings() {
    return settings;
  }

  void refresh() {
    TableConfig newConfig = readConfig();
    newConfig.requireReadable();
    Settings newSettings =
        readFile(TablePaths.SETTINGS, decodedSettings, Settings::decode)
            // TRUNCATE TABLE deletes everything, and then writes the properties back.
            .orElseGet(() ->
                HudiWriterProperties.hasCommitCallback(newConfig.properties())
                    ? HudiWriterProperties.recoverSettings(newConfig.properties())
                    : Settings.NONE);
    newSettings.requireReadable();
    config = newConfig;
    settings = newSettings;
  }

  /** While Hudi rewrites the file, only its backup exists. */
  private TableConfig readConfig() {
    for (StoragePath path :
        List.of(TablePaths.PROPERTIES, TablePaths.PROPERTIES_BACKUP, TablePaths.PROPERTIES)) {
      Optional<TableConfig> reading = readFile(path, decodedConfig, TableConfig::decode);
      if (reading.isPresent()) {
        return reading.get();
      }
    }
    throw GivewayException.refused(
        storage.location()
            + " is not a Hudi table: it has no "
            + TablePaths.PROPERTIES
            + ". Check the path, or make a table with `giveway create`.");
  }

  private <T> Optional<T> readFile(
      StoragePath path, DecodedFileCache<T> last, Function<byte[], T> decoder) {
    return storage.read(path).map(content -> last.decode(path, content, decoder));
  }
}
