package dev.giveway.storage;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.storage.JobConfiguration;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;

/** A live view of a Hadoop {@link Configuration}. An empty value counts as unset. */
@Internal
public record HadoopJobConfiguration(Configuration hadoop) implements JobConfiguration {
  private static final String STORE_PATHS = CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH;

  /** The settings of {@code HADOOP_CONF_DIR}, for a process that is not a Hadoop job. */
  static HadoopJobConfiguration loadSiteFiles(String directory) {
    Configuration hadoop = new Configuration();
    for (String file : List.of("core-site.xml", "hdfs-site.xml")) {
      hadoop.addResource(new Path(new File(directory, file).toURI()));
    }
    try {
      hadoop.size(); // Parses the files.
    } catch (RuntimeException e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "Cannot parse the site files in HADOOP_CONF_DIR=" + directory + ": " + e.getMessage(),
          e);
    }
    return new HadoopJobConfiguration(hadoop);
  }

  @Override
  public Optional<String> apply(String key) {
    return Optional.ofNullable(hadoop.getTrimmed(key)).filter(value -> !value.isEmpty());
  }

  @Override
  public Function<String, Optional<String>> openSecrets(List<String> storePaths) {
    List<String> paths = new ArrayList<>(storePaths);
    apply(STORE_PATHS).ifPresent(paths::add);
    if (paths.isEmpty()) {
      return this;
    }
    Configuration withStores = new Configuration(hadoop);
    withStores.set(STORE_PATHS, String.join(",", paths));
    try {
      List<CredentialProvider> stores = CredentialProviderFactory.getProviders(withStores);
      return key -> readSecret(stores, key, paths);
    } catch (IOException e) {
      throw explainStoreFailure(paths, e);
    }
  }

  private Optional<String> readSecret(
      List<CredentialProvider> stores, String key, List<String> paths) {
    try {
      for (CredentialProvider store : stores) {
        CredentialProvider.CredentialEntry entry = store.getCredentialEntry(key);
        if (entry != null) {
          return Optional.of(new String(entry.getCredential()).strip());
        }
      }
    } catch (IOException e) {
      throw explainStoreFailure(paths, e);
    }
    return hadoop.getBoolean(CredentialProvider.CLEAR_TEXT_FALLBACK, true)
        ? apply(key)
        : Optional.empty();
  }

  private static GivewayException explainStoreFailure(List<String> paths, IOException cause) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "Cannot read the credential stores %s (%s): %s"
            .formatted(paths, STORE_PATHS, cause.getMessage()),
        cause);
  }

  @Override
  public Object instantiate(String className, URI uri) {
    try {
      Class<?> type = hadoop.getClassByName(className);
      for (Object[] arguments : new Object[][] {{uri, hadoop}, {hadoop}}) {
        for (Constructor<?> constructor : type.getConstructors()) {
          if (acceptsArguments(constructor, arguments)) {
            return constructor.newInstance(arguments);
          }
        }
      }
      for (Method method : type.getMethods()) {
        if (List.of("create", "getInstance").contains(method.getName())
            && Modifier.isStatic(method.getModifiers())
            && method.getParameterCount() == 0) {
          return method.invoke(null);
        }
      }
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          "Cannot load %s for %s: %s. Check that it and its dependencies are on the class path."
              .formatted(className, uri, e instanceof InvocationTargetException ? e.getCause() : e),
          e);
    }
  }

  private static boolean acceptsArguments(Constructor<?> constructor, Object[] arguments) {
    Class<?>[] types = constructor.getParameterTypes();
    boolean accepts = types.length == arguments.length;
    for (int i = 0; accepts && i < types.length; i++) {
      accepts = types[i].isInstance(arguments[i]);
    }
    return accepts;
  }
}
