package dev.giveway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.storage.HadoopJobConfiguration;
import dev.giveway.storage.HadoopLocations;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.regions.Region;

/** A job's {@code fs.s3a.*} settings, as the requests to the store show them. */
class S3aSettingsTest extends FakeScenario {
  private static final String SSE = "x-amz-server-side-encryption";
  private static final String CUSTOMER_KEY = Base64.getEncoder().encodeToString(new byte[32]);
  private static final String CUSTOMER_KEY_MD5 = "cLyPS3KoaSFGi/joRB3OUQ==";
  private static final String S3A = "org.apache.hadoop.fs.s3a.";
  private static final List<String> CREATING = List.of("put", "copy", "start");

  /** Starts with Hadoop's defaults, as a job's does. */
  private final Configuration job = new Configuration();

  @BeforeEach
  void pointJobAtFake() {
    setAll("endpoint=" + s3.getEndpoint() + ";access.key=job-key;secret.key=job-secret");
  }

  @ParameterizedTest
  @CsvSource({
    "encryption.algorithm=AES256, AES256,",
    "encryption.algorithm=SSE-KMS, aws:kms,",
    "encryption.algorithm=DSSE-KMS;encryption.key=k1, aws:kms:dsse, k1",
    "server-side-encryption-algorithm=sse-kms;server-side-encryption.key=k1, aws:kms, k1",
    "encryption.algorithm=SSE-KMS;encryption.key=k1;server-side-encryption.key=k2, aws:kms, k1",
    "encryption.algorithm=SSE-KMS;encryption.key=k1;bucket.lake.server-side-encryption.key=k2, aws:kms, k2",
    "encryption.algorithm=AES256;bucket.lake.encryption.algorithm=SSE-KMS, aws:kms,",
    "bucket.pond.encryption.algorithm=SSE-KMS,,"
  })
  void requestsThatCreateAnObjectCarryTheEncryption(String settings, String algorithm, String key)
      throws IOException {
    setAll(settings);
    for (FakeS3.Request request : sendEveryKindOfRequest()) {
      boolean creates = CREATING.contains(request.operation());
      assertThat(request.values().get(SSE)).isEqualTo(creates ? algorithm : null);
      assertThat(request.values().get(SSE + "-aws-kms-key-id")).isEqualTo(creates ? key : null);
      if (creates && algorithm != null) {
        assertThat(request.values().get("Authorization")).as("signed headers").contains(SSE);
      }
    }
  }

  @Test
  void encryptionContextIsSentAsJson() {
    setAll("encryption.algorithm=SSE-KMS;encryption.context=team=etl, stage=prod");
    try (Storage table = openJobTable()) {
      table.put(FILE, toBytes("one"));
    }
    assertThat(Base64.getDecoder().decode(getLastRequest().values().get(SSE + "-context")))
        .asString(UTF_8)
        .isEqualTo("{\"team\":\"etl\",\"stage\":\"prod\"}");
  }

  @Test
  void customerKeyGoesWithEveryRequestForAnObject() throws IOException {
    setAll("encryption.algorithm=SSE-C;encryption.key=" + CUSTOMER_KEY);
    for (FakeS3.Request request : sendEveryKindOfRequest()) {
      Map<String, String> expected = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      List<String> prefixes =
          switch (request.operation()) {
            case "list", "delete", "batch" -> List.of();
            case "copy" -> List.of(SSE, "x-amz-copy-source-server-side-encryption");
            default -> List.of(SSE);
          };
      for (String prefix : prefixes) {
        expected.put(prefix + "-customer-algorithm", "AES256");
        expected.put(prefix + "-customer-key", CUSTOMER_KEY);
        expected.put(prefix + "-customer-key-md5", CUSTOMER_KEY_MD5);
      }
      Map<String, String> actual = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      actual.putAll(request.values());
      actual.keySet().removeIf(name -> !name.contains("encryption"));
      assertThat(actual).as(request.operation()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "encryption.algorithm=CSE-KMS, fs.s3a.encryption.algorithm is 'CSE-KMS'",
    "encryption.algorithm=SSE-C, fs.s3a.encryption.key must be a 256-bit key",
    "encryption.algorithm=SSE-C;encryption.key=job-secret, must be a 256-bit key",
    "encryption.algorithm=AES256;encryption.key=job-secret, takes no key",
    "delegation.token.binding=a.Binding, fs.s3a.delegation.token.binding is a.Binding",
    "aws.credentials.provider=a.Missing, Cannot load a.Missing",
    "aws.credentials.provider=java.lang.Object, not an AWS credential provider",
    "aws.credentials.provider=" + S3A + "TemporaryAWSCredentialsProvider, fs.s3a.session.token",
    "aws.credentials.provider=" + S3A + "auth.AssumedRoleCredentialProvider, assumed.role.arn",
    "endpoint=not a host, fs.s3a.endpoint is 'not a host'"
  })
  void unsupportedSettingIsRejectedBeforeAnyRequest(String settings, String message) {
    setAll(settings);
    assertThatThrownBy(this::openJobTable)
        .isInstanceOf(GivewayException.class)
        .hasMessageContainingAll(message, "lake")
        .hasMessageNotContaining("job-secret");
    assertThat(s3.requests).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    S3A + "SimpleAWSCredentialsProvider, job-key",
    "com.amazonaws.auth.EnvironmentVariableCredentialsProvider, testkey",
    "'" + S3A + "TemporaryAWSCredentialsProvider," + S3A + "SimpleAWSCredentialsProvider', job-key",
    S3A + "AnonymousAWSCredentialsProvider,",
    "dev.giveway.s3.S3aSettingsTest$VersionOneProvider, lake-job-key"
  })
  void namedProviderSignsTheRequests(String provider, String accessKey) {
    job.set("fs.s3a.aws.credentials.provider", provider);
    try (Storage table = openJobTable()) {
      table.read(FILE);
    }
    assertThat(getLastAccessKey()).isEqualTo(accessKey);
  }

  /** Has the methods of a provider for version 1 of the AWS SDK. */
  public record VersionOneProvider(URI uri, Configuration settings) {
    public record Keys(String getAWSAccessKeyId, String getAWSSecretKey) {}

    public Keys getCredentials() {
      return new Keys(uri.getHost() + "-" + settings.get("fs.s3a.access.key"), "secret");
    }
  }

  @Test
  void roleIsAssumedOnceWithTheJobsKeys() {
    setAll(
        "aws.credentials.provider=%sauth.AssumedRoleCredentialProvider;assumed.role.arn=role-1;assumed.role.external.id=ext-1;assumed.role.sts.endpoint=%s"
            .formatted(S3A, s3.getEndpoint()));
    s3.onNext(1, "sts", request -> FakeS3.createErrorReply(404, "NotFound"));
    try (Storage table = openJobTable()) {
      assertThatThrownBy(() -> table.read(FILE)).hasMessageContaining("assume the role role-1");
    }
    s3.requests.clear();
    s3.onNext(
        1,
        "sts",
        request ->
            FakeS3.createXmlReply(
                200,
                """
                <AssumeRoleResponse><AssumeRoleResult><Credentials>
                <AccessKeyId>role-key</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey>
                <SessionToken>role-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
                </Credentials></AssumeRoleResult></AssumeRoleResponse>
                """));
    try (Storage table = openJobTable()) {
      table.read(FILE);
      clock.advance(S3aSession.REFRESH_INTERVAL);
      table.read(FILE);
    }
    assertThat(s3.requests).hasSize(3);
    FakeS3.Request assume = s3.requests.get(0);
    assertThat(assume.values().get("Authorization")).contains("Credential=job-key/");
    assertThat(URLDecoder.decode(new String(assume.body(), UTF_8), UTF_8))
        .contains("RoleArn=role-1", "ExternalId=ext-1", "DurationSeconds=1800");
    assertThat(getLastAccessKey()).isEqualTo("role-key");
    assertThat(getLastRequest().values().get("x-amz-security-token")).isEqualTo("role-token");
  }

  @Test
  void renewedSessionTokenIsUsedWithoutReopening() {
    setAll("session.token=first");
    try (Storage table = openJobTable()) {
      table.read(FILE);
      setAll("session.token=second");
      clock.advance(S3aSession.REFRESH_INTERVAL);
      table.read(FILE);
      Configuration later = new Configuration(job);
      later.set("fs.s3a.session.token", "third");
      HadoopLocations.reconfigure(table, later);
      table.read(FILE);
    }
    assertThat(s3.requests)
        .extracting(request -> request.values().get("x-amz-security-token"))
        .containsExactly("first", "second", "third");
  }

  @ParameterizedTest
  @CsvSource({
    "hadoop.security.credential.provider.path",
    "fs.s3a.bucket.lake.security.credential.provider.path"
  })
  void commandLineReadsSiteFilesAndCredentialStores(String pathKey, @TempDir Path directory)
      throws IOException {
    String storePath = "localjceks://file" + directory.resolve("secrets.jceks");
    Configuration storeSettings = new Configuration();
    storeSettings.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, storePath);
    CredentialProvider store = CredentialProviderFactory.getProviders(storeSettings).get(0);
    store.createCredentialEntry("fs.s3a.access.key", "stored-key".toCharArray());
    store.createCredentialEntry("fs.s3a.secret.key", "stored-secret".toCharArray());
    store.createCredentialEntry("fs.s3a.bucket.lake.encryption.key", "stored-kms".toCharArray());
    store.flush();
    Configuration site = new Configuration(false);
    site.set(pathKey, storePath);
    site.set("fs.s3a.endpoint", s3.getEndpoint());
    site.set("fs.s3a.encryption.algorithm", "SSE-KMS");
    try (OutputStream out = Files.newOutputStream(directory.resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    Map<String, String> variables =
        Map.of("HADOOP_CONF_DIR", directory.toString(), "AWS_ENDPOINT_URL", s3.getEndpoint());
    try (ChildJvm child = ChildJvm.start(variables, OpeningTest.Writer.class, "s3a://lake/trips")) {
      assertThat(child.readLine()).isEqualTo("[a]");
    }
    assertThat(getLastAccessKey()).isEqualTo("stored-key");
    assertThat(s3.requests)
        .filteredOn(request -> request.operation().equals("put"))
        .isNotEmpty()
        .allMatch(request -> "stored-kms".equals(request.values().get(SSE + "-aws-kms-key-id")));
  }

  /** Only parses: no client is built for these hosts. */
  @ParameterizedTest
  @CsvSource({
    "s3.amazonaws.com,, false, false",
    "s3.eu-west-1.amazonaws.com, eu-west-1, false, false",
    "https://s3-ap-southeast-2.amazonaws.com/, ap-southeast-2, false, false",
    "s3-external-1.amazonaws.com, us-east-1, true, false",
    "s3-accelerate.amazonaws.com,, true, false",
    "s3.dualstack.eu-central-1.amazonaws.com, eu-central-1, true, false",
    "s3-fips.us-east-2.amazonaws.com, us-east-2, true, false",
    "s3-fips.dualstack.us-gov-west-1.amazonaws.com, us-gov-west-1, true, false",
    "s3-fips-us-gov-west-1.amazonaws.com, us-gov-west-1, true, false",
    "S3.cn-northwest-1.amazonaws.com.cn:443, cn-northwest-1, true, false",
    "https://bucket.vpce-0a1b-2c3d.s3.us-west-2.vpce.amazonaws.com, us-west-2, true, false",
    "bucket.vpce-0a1b-2c3d-eu-west-1a.s3.cn-north-1.vpce.amazonaws.com.cn, cn-north-1, true, false",
    "s3.eu-west-1.store.example:9000, us-east-1, true, true"
  })
  void regionIsInferredFromTheEndpoint(
      String host, String region, boolean overrides, boolean pathStyle) {
    job.set("fs.s3a.endpoint", host);
    S3aEndpoint endpoint = parseEndpoint();
    assertThat(endpoint.region()).isEqualTo(Optional.ofNullable(region).map(Region::of));
    assertThat(endpoint.override().isPresent()).isEqualTo(overrides);
    assertThat(endpoint.pathStyle()).contains(pathStyle);
    job.set("fs.s3a.endpoint.region", "sa-east-1");
    assertThat(parseEndpoint().region()).contains(Region.SA_EAST_1);
  }

  private S3aEndpoint parseEndpoint() {
    return S3aEndpoint.of(new S3aSettings("lake", new HadoopJobConfiguration(job)));
  }

  private List<FakeS3.Request> sendEveryKindOfRequest() throws IOException {
    try (Storage table = openJobTable()) {
      table.createIfAbsent(FILE, toBytes("one"));
      table.move(FILE, OTHER);
      table.stat(OTHER);
      table.read(OTHER);
      try (OutputStream out = table.create(FILE)) {
        out.write(new byte[9 << 20]);
      }
      table.list(FILE.parent());
    }
    assertThat(s3.requests)
        .extracting(FakeS3.Request::operation)
        .contains("put", "copy", "head", "get", "start", "part", "complete", "list", "delete");
    return s3.requests;
  }

  private void setAll(String assignments) {
    for (String assignment : assignments.split(";", -1)) {
      String[] parts = assignment.split("=", 2);
      job.set("fs.s3a." + parts[0], parts[1]);
    }
  }

  private Storage openJobTable() {
    return S3StorageProvider.open(
        S3Location.parse("s3a://lake/trips"), new HadoopJobConfiguration(job), clock);
  }

  private FakeS3.Request getLastRequest() {
    return s3.requests.get(s3.requests.size() - 1);
  }

  private String getLastAccessKey() {
    String header = getLastRequest().values().get("Authorization");
    return header == null ? null : header.replaceFirst(".*Credential=([^/]*)/.*", "$1");
  }
}
