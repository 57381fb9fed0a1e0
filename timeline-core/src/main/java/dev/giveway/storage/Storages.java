package dev.giveway.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the store for a table's location. */
public final class Storages {
  private static final Pattern URI_SYNTAX =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?=/)(?://([^/]*))?(.*)", Pattern.DOTALL);

  private Storages() {}

  /**
   * Opens a plain path, a {@code file:} or {@code hdfs:} URI, or a URI that a {@link
   * StorageProvider} serves. As in Hudi, no character is an escape: {@code %20} means those three.
   * A remote store uses the Hadoop settings in {@code HADOOP_CONF_DIR}, if that is set.
   */
  public static Storage open(String location) {
    return openWith(location, () -> loadSiteSettings(location));
  }

  private static Function<String, Optional<String>> loadSiteSettings(String location) {
    String directory = System.getenv("HADOOP_CONF_DIR");
    if (directory == null || !Files.isRegularFile(Path.of(directory, "core-site.xml"))) {
      return key -> Optional.empty();
    }
    try {
      return HadoopJobConfiguration.loadSiteFiles(directory);
    } catch (NoClassDefFoundError e) {
      // Without Hadoop's parser, proceed only if no S3A setting would be ignored.
      byte[] site =
          new LocalStorage(Path.of(directory)).read(StoragePath.of("core-site.xml")).orElseThrow();
      if (!new String(site, UTF_8).contains("fs.s3a.")) {
        return key -> Optional.empty();
      }
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "Opening %s with the settings in HADOOP_CONF_DIR=%s needs Hadoop's client. Add hadoop-client-api and hadoop-client-runtime to the class path, or unset the variable."
              .formatted(location, directory),
          e);
    }
  }

  /** The same for a job whose Hadoop settings, looked up by key, may say how to reach the store. */
  public static Storage open(String location, Function<String, Optional<String>> hadoop) {
    return openWith(location, () -> hadoop);
  }

  private static Storage openWith(
      String location, Supplier<Function<String, Optional<String>>> hadoop) {
    Matcher uri = URI_SYNTAX.matcher(location);
    if (!uri.matches()) {
      return openLocal(location);
    }
    String scheme = uri.group(1).toLowerCase(Locale.ROOT);
    String authority = Objects.requireNonNullElse(uri.group(2), "");
    if (scheme.equals("file")) {
      if (!authority.isEmpty() && !authority.equalsIgnoreCase("localhost")) {
        throw GivewayException.refused(
            "'" + location + "' names the host '" + authority + "'. Write file:///path or /path.");
      }
      return openLocal(uri.group(3));
    } else if (scheme.equals("hdfs")) {
      return openHdfs(location, authority, uri.group(3));
    }
    for (StorageProvider provider :
        ServiceLoader.load(StorageProvider.class, Storages.class.getClassLoader())) {
      if (provider.schemes().contains(scheme)) {
        return provider.open(location, hadoop.get());
      }
    }
    if (scheme.equals("s3") || scheme.equals("s3a")) {
      throw GivewayException.refused(
          "Opening an " + scheme + " table needs giveway-s3. Add it to the class path.");
    }
    throw GivewayException.refused(
        "Giveway cannot trust a '"
            + scheme
            + "' store to create a file only if it is absent, so it will not open "
            + location
            + ". Use local disk, HDFS or S3, or add a storage provider for it to the class path.");
  }

  private static Storage openHdfs(String location, String authority, String path) {
    try {
      return HadoopStorage.withSiteSettings(
          new URI("hdfs", authority.isEmpty() ? null : authority, path, null, null));
    } catch (URISyntaxException e) {
      throw GivewayException.refused(
          "'" + location + "' is not an HDFS location: " + e.getReason() + ".");
    } catch (NoClassDefFoundError e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "Opening "
              + location
              + " needs Hadoop's client. Add hadoop-client-api and hadoop-client-runtime to the class path.",
          e);
    }
  }

  private static Storage openLocal(String path) {
    if (path.isBlank()) {
      throw GivewayException.refused("The table's location is empty. Give a path or a URI.");
    }
    return new LocalStorage(LocalNames.resolvePath(Path.of(""), path));
  }
}
