package dev.giveway.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.utils.Md5Utils;

/** One bucket, {@code lake}, behind just enough of S3's HTTP API to inject its faults. */
final class FakeS3 implements AutoCloseable {
  /** Closes the connection without answering. */
  static final Reply NO_REPLY = new Reply(0, Map.of(), new byte[0]);

  final NavigableMap<String, StoredObject> objects = new ConcurrentSkipListMap<>();
  final Map<String, Map<Integer, byte[]>> uploads = new ConcurrentHashMap<>();
  final NavigableMap<String, PendingUpload> uploadsByKey = new ConcurrentSkipListMap<>();
  final List<Request> requests = new CopyOnWriteArrayList<>();

  /** The error code that a batch gives once for a key. */
  final Map<String, String> deleteErrors = new ConcurrentHashMap<>();

  volatile boolean conditional = true;

  /** As a bucket with a default retention, which requires a checksum on each upload. */
  volatile boolean objectLock;

  /** As a directory bucket, which rejects {@code Content-MD5} on uploads and some prefixes. */
  volatile boolean directoryBucket;

  volatile int pageSize = 1000;

  /** Gives objects their modification times. */
  volatile InstantSource clock = InstantSource.system();

  /** Runs once, after a copy has read its source and before it writes its target. */
  final AtomicReference<Runnable> midCopy = new AtomicReference<>();

  private final List<Fault> faults = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  record StoredObject(byte[] bytes, String writeId, Instant modified) {
    String getETag() {
      return "\"" + Arrays.hashCode(bytes) + "\"";
    }
  }

  record PendingUpload(String id, Instant initiated) {}

  record Request(String operation, String key, Map<String, String> values, byte[] body) {}

  record Reply(int status, Map<String, String> headers, byte[] body) {}

  private record Fault(String operation, AtomicInteger left, Function<Request, Reply> answer) {}

  FakeS3() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handleExchange);
    server.start();
  }

  String getEndpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** A client that, like most users', retries by itself. */
  S3ClientBuilder client() {
    return S3Client.builder()
        .endpointOverride(URI.create(getEndpoint()))
        .region(Region.US_EAST_1)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("testkey", "testsecret")))
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).pathStyleAccessEnabled(true));
  }

  /** Answers the next requests of an operation in another way. */
  void onNext(int count, String operation, Function<Request, Reply> answer) {
    faults.add(new Fault(operation, new AtomicInteger(count), answer));
  }

  void loseNextReply(String operation) {
    onNext(
        1,
        operation,
        request -> {
          applyRequest(request);
          return NO_REPLY;
        });
  }

  void storeObject(String key, byte[] bytes) {
    objects.put(key, new StoredObject(bytes, "", clock.instant()));
  }

  long countRequests(String operation) {
    return requests.stream().filter(request -> request.operation.equals(operation)).count();
  }

  private void handleExchange(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request = parseRequest(exchange);
      requests.add(request);
      Reply reply =
          exchange.getRequestURI().getPath().startsWith("/lake") || request.operation.equals("sts")
              ? createReply(request)
              : createErrorReply(404, "NoSuchBucket");
      if (reply == NO_REPLY) {
        return;
      }
      reply.headers.forEach(exchange.getResponseHeaders()::set);
      boolean bare = request.operation.equals("head") || reply.body.length == 0;
      long promised =
          Long.parseLong(reply.headers.getOrDefault("Content-Length", "" + reply.body.length));
      exchange.sendResponseHeaders(reply.status, bare ? -1 : promised);
      if (!bare) {
        exchange.getResponseBody().write(reply.body);
        exchange.getResponseBody().flush();
      }
    }
  }

  private Reply createReply(Request request) {
    for (Fault fault : faults) {
      if (fault.operation.equals(request.operation) && fault.left.getAndDecrement() > 0) {
        return fault.answer.apply(request);
      }
    }
    return applyRequest(request);
  }

  private static Request parseRequest(HttpExchange exchange) throws IOException {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    exchange.getRequestHeaders().forEach((name, all) -> values.put(name, all.get(0)));
    for (String pair : Objects.toString(exchange.getRequestURI().getRawQuery(), "").split("&")) {
      values.put(
          pair.split("=", 2)[0], URLDecoder.decode(pair.substring(pair.indexOf('=') + 1), UTF_8));
    }
    boolean upload = values.containsKey("uploadId");
    String operation =
        switch (exchange.getRequestMethod()) {
          case "GET" ->
              Stream.of("versions", "uploads")
                  .filter(values::containsKey)
                  .findFirst()
                  .orElse(values.containsKey("list-type") ? "list" : "get");
          case "PUT" -> upload ? "part" : values.containsKey("x-amz-copy-source") ? "copy" : "put";
          case "POST" -> upload ? "complete" : values.containsKey("uploads") ? "start" : "batch";
          case "DELETE" -> upload ? "abort" : "delete";
          default -> "head";
        };
    if (values.getOrDefault("Authorization", "").contains("/sts/aws4_request")) {
      operation = "sts";
    }
    String key = exchange.getRequestURI().getPath().replaceFirst("/[^/]*/?", "");
    return new Request(operation, key, values, exchange.getRequestBody().readAllBytes());
  }

  Reply applyRequest(Request request) {
    String writeId = request.values.getOrDefault("x-amz-meta-giveway-write", "");
    String upload = request.values.get("uploadId");
    Optional<Reply> rejection = validateRequest(request);
    if (rejection.isPresent()) {
      return rejection.get();
    }
    switch (request.operation) {
      case "uploads":
        return listUploads(request.values);
      case "put":
        return writeObject(request, request.body, writeId, "");
      case "copy":
        return copyObject(request);
      case "list":
        return listObjects(request.values);
      case "batch":
        return deleteBatch(request);
      case "delete":
        objects.remove(request.key);
        return createXmlReply(204, "");
      case "start":
        uploads.put(writeId, new TreeMap<>());
        uploadsByKey.put(request.key, new PendingUpload(writeId, Instant.now()));
        return createXmlReply(
            200,
            "<InitiateMultipartUploadResult><UploadId>"
                + writeId
                + "</UploadId></InitiateMultipartUploadResult>");
      case "part":
        uploads.get(upload).put(Integer.valueOf(request.values.get("partNumber")), request.body);
        return new Reply(200, Map.of("ETag", "\"part\""), new byte[0]);
      case "complete":
        Map<Integer, byte[]> parts = uploads.remove(upload);
        if (parts == null) {
          return createErrorReply(404, "NoSuchUpload");
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        parts.values().forEach(whole::writeBytes);
        return writeObject(
            request, whole.toByteArray(), upload, "<CompleteMultipartUploadResult/>");
      case "abort":
        uploads.remove(upload);
        return createXmlReply(204, "");
      default:
        return readObject(request);
    }
  }

  private Optional<Reply> validateRequest(Request request) {
    String md5 = request.values.get("Content-MD5");
    boolean isUpload = List.of("put", "part").contains(request.operation);
    String prefix = request.values.getOrDefault("prefix", "");
    if (directoryBucket && isUpload && md5 != null) {
      return Optional.of(createErrorReply(501, "NotImplemented"));
    } else if ((directoryBucket && !prefix.isEmpty() && !prefix.endsWith("/"))
        || (objectLock && isUpload && md5 == null)) {
      return Optional.of(createErrorReply(400, "InvalidRequest"));
    } else if (md5 != null && !md5.equals(Md5Utils.md5AsBase64(request.body))) {
      return Optional.of(createErrorReply(400, "BadDigest"));
    }
    return Optional.empty();
  }

  private Reply listUploads(Map<String, String> query) {
    List<String> keys =
        uploadsByKey.tailMap(query.getOrDefault("key-marker", ""), false).keySet().stream()
            .filter(key -> key.startsWith(query.getOrDefault("prefix", "")))
            .filter(key -> uploads.containsKey(uploadsByKey.get(key).id))
            .toList();
    return createXmlReply(
        200,
        "<ListMultipartUploadsResult><IsTruncated>%s</IsTruncated>%s%s</ListMultipartUploadsResult>"
            .formatted(
                keys.size() > pageSize,
                keys.size() > pageSize
                    ? "<NextKeyMarker>" + keys.get(pageSize - 1) + "</NextKeyMarker>"
                    : "",
                keys.stream()
                    .limit(pageSize)
                    .map(key ->
                        "<Upload><Key>%s</Key><UploadId>%s</UploadId><Initiated>%s</Initiated></Upload>"
                            .formatted(
                                key, uploadsByKey.get(key).id, uploadsByKey.get(key).initiated))
                    .collect(Collectors.joining())));
  }

  private synchronized Reply writeObject(
      Request request, byte[] bytes, String writeId, String answer) {
    StoredObject old = objects.get(request.key);
    String expected = request.values.get("If-Match");
    if (expected != null && old == null) {
      return createErrorReply(404, "NoSuchKey");
    } else if (conditional
        && old != null
        && (request.values.containsKey("If-None-Match")
            || (expected != null && !expected.equals(old.getETag())))) {
      return createErrorReply(412, "PreconditionFailed");
    }
    objects.put(request.key, new StoredObject(bytes, writeId, clock.instant()));
    return createXmlReply(200, answer);
  }

  private Reply copyObject(Request request) {
    StoredObject source =
        objects.get(
            URLDecoder.decode(request.values.get("x-amz-copy-source"), UTF_8)
                .replaceFirst("/?[^/]+/", ""));
    Optional.ofNullable(midCopy.getAndSet(null)).ifPresent(Runnable::run);
    return source == null
        ? createErrorReply(404, "NoSuchKey")
        : writeObject(request, source.bytes, source.writeId, "<CopyObjectResult/>");
  }

  private Reply readObject(Request request) {
    StoredObject found = objects.get(request.key);
    if (found == null) {
      return createErrorReply(404, "NoSuchKey");
    }
    int size = found.bytes.length;
    Map<String, String> headers = new HashMap<>();
    headers.put("ETag", found.getETag());
    headers.put("x-amz-meta-giveway-write", found.writeId);
    headers.put(
        "Last-Modified",
        DateTimeFormatter.RFC_1123_DATE_TIME.format(found.modified.atOffset(ZoneOffset.UTC)));
    if (!request.values.containsKey("Range")) {
      headers.put("Content-Length", "" + size);
      return new Reply(200, headers, found.bytes);
    }
    String[] range = request.values.get("Range").split("[=-]");
    int from =
        range[1].isEmpty()
            ? Math.max(0, size - Integer.parseInt(range[2]))
            : Integer.parseInt(range[1]);
    int to = range[1].isEmpty() ? size : Math.min(size, Integer.parseInt(range[2]) + 1);
    headers.put("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + size);
    return from >= size
        ? createErrorReply(416, "InvalidRange")
        : new Reply(206, headers, Arrays.copyOfRange(found.bytes, from, to));
  }

  private Reply listObjects(Map<String, String> query) {
    String prefix = query.getOrDefault("prefix", "");
    boolean encoded = query.containsKey("encoding-type");
    UnaryOperator<String> text =
        name ->
            encoded
                ? URLEncoder.encode(name, UTF_8)
                : name.replace("&", "&amp;").replace("<", "&lt;");
    TreeMap<String, String> entries = new TreeMap<>();
    objects
        .subMap(prefix, prefix + Character.MAX_VALUE)
        .forEach((key, found) -> {
          int slash = query.containsKey("delimiter") ? key.indexOf('/', prefix.length()) : -1;
          String name = slash < 0 ? key : key.substring(0, slash + 1);
          entries.put(
              name,
              slash < 0
                  ? "<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified></Contents>"
                      .formatted(text.apply(name), found.bytes.length, found.modified)
                  : "<CommonPrefixes><Prefix>" + text.apply(name) + "</Prefix></CommonPrefixes>");
        });
    List<String> rest =
        List.copyOf(entries.tailMap(query.getOrDefault("continuation-token", "")).keySet());
    return createXmlReply(
        200,
        "<ListBucketResult>"
            + (encoded ? "<EncodingType>url</EncodingType>" : "")
            + "<IsTruncated>"
            + (rest.size() > pageSize)
            + "</IsTruncated>"
            + (rest.size() > pageSize
                ? "<NextContinuationToken>" + rest.get(pageSize) + "</NextContinuationToken>"
                : "")
            + rest.stream().limit(pageSize).map(entries::get).collect(Collectors.joining())
            + "</ListBucketResult>");
  }

  private Reply deleteBatch(Request request) {
    List<String> keys =
        Pattern.compile("<Key>(.*?)</Key>")
            .matcher(new String(request.body, UTF_8))
            .results()
            .map(key -> key.group(1))
            .toList();
    if (keys.isEmpty() || keys.size() > 1000) {
      return createErrorReply(400, "MalformedXML");
    }
    StringBuilder errors = new StringBuilder();
    for (String key : keys) {
      String code = deleteErrors.remove(key);
      if (code == null) {
        objects.remove(key);
      } else {
        errors.append(
            "<Error><Key>%s</Key><Code>%s</Code><Message>No</Message></Error>"
                .formatted(key, code));
      }
    }
    return createXmlReply(200, "<DeleteResult>" + errors + "</DeleteResult>");
  }

  static Reply createErrorReply(int status, String code) {
    return createXmlReply(
        status, "<Error><Code>" + code + "</Code><Message>Injected</Message></Error>");
  }

  static Reply createXmlReply(int status, String body) {
    return new Reply(status, Map.of(), body.getBytes(UTF_8));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
