package dev.giveway.service.internal.publishers;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.support.Values;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/**
 * Posts each batch as one JSON object. Only a 2xx response acknowledges it; no redirect is
 * followed.
 */
public final class WebhookPublishers implements PublisherFactory {
  private static final Setting<String> TOKEN =
      Publishers.createTextSetting("token", "", "Sent as a bearer token.");

  @Override
  public String type() {
    return "webhook";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(Publishers.URL, TOKEN, Publishers.TIMEOUT);
  }

  @Override
  public Publisher create(Values values) {
    HttpRequest.Builder template;
    try {
      template =
          HttpRequest.newBuilder(URI.create(Publishers.getRequired(values, Publishers.URL)))
              .header("Content-Type", "application/json")
              .timeout(values.get(Publishers.TIMEOUT));
      if (!values.get(TOKEN).isEmpty()) {
        template.header("Authorization", "Bearer " + values.get(TOKEN));
      }
    } catch (IllegalArgumentException e) {
      throw GivewayException.refused(
          "Its url must be an http or https address, and its token one line of text.");
    }
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    return batch -> {
      HttpRequest request =
          template
              .copy()
              .header("Idempotency-Key", batch.id())
              .POST(HttpRequest.BodyPublishers.ofString(batch.toJson()))
              .build();
      // The timeout ends at the headers, so the body is not waited for.
      HttpResponse<InputStream> response =
          client.send(request, HttpResponse.BodyHandlers.ofInputStream());
      response.body().close();
      if (response.statusCode() / 100 != 2) {
        throw new GivewayException(
            GivewayException.Code.FAILED, "the webhook answered " + response.statusCode() + ".");
      }
    };
  }
}
