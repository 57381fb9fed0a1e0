package dev.giveway.service.internal.publishers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.text.Texts;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.internal.SettingParsers;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.support.Values;
import jakarta.mail.Message;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;

/** Sends each batch as one plain-text mail, with a line for each event. */
public final class EmailPublishers implements PublisherFactory {
  private enum Tls {
    STARTTLS,
    IMPLICIT,
    OFF
  }

  private static final Setting<String> HOST =
      Publishers.createTextSetting("host", "", "The SMTP server.");
  private static final Setting<Integer> PORT =
      new Setting<>(
          "port", "587", text -> SettingParsers.parseInteger(text, 1, 65_535), "Its port.");
  private static final Setting<Tls> TLS =
      new Setting<>(
          "tls",
          "starttls",
          text -> Texts.parseEnum(Tls.class, text),
          "How the connection is encrypted.");
  private static final Setting<String> FROM =
      Publishers.createTextSetting("from", "", "The sender's address.");
  private static final Setting<String> TO =
      Publishers.createTextSetting("to", "", "The recipients, with commas between.");

  @Override
  public String type() {
    return "email";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(
        HOST, PORT, TLS, FROM, TO, Publishers.USER, Publishers.PASSWORD, Publishers.TIMEOUT);
  }

  @Override
  public Publisher create(Values values) {
    InternetAddress[] from = parseAddresses(values, FROM);
    InternetAddress[] to = parseAddresses(values, TO);
    Session session = createSession(values);
    return batch -> {
      MimeMessage mail = new MimeMessage(session);
      mail.addFrom(from);
      mail.setRecipients(Message.RecipientType.TO, to);
      int otherEventCount = batch.events().size() - 1;
      mail.setSubject(
          "Giveway: "
              + batch.events().getFirst().type().word()
              + (otherEventCount > 0 ? " and " + otherEventCount + " more" : "")
              + " on "
              + batch.table().replaceAll("\\p{Cntrl}", " "),
          UTF_8.name());
      mail.setHeader("X-Giveway-Batch", batch.id());
      mail.setText(
          batch.events().stream()
              .map(event ->
                  event.id()
                      + " "
                      + event.time()
                      + " "
                      + event.summary().replaceAll("\\R", " ")
                      + "\n")
              .collect(Collectors.joining()),
          UTF_8.name());
      if (values.get(Publishers.USER).isEmpty()) {
        Transport.send(mail);
      } else {
        Transport.send(mail, values.get(Publishers.USER), values.get(Publishers.PASSWORD));
      }
    };
  }

  private static Session createSession(Values values) {
    Properties smtp = new Properties();
    smtp.setProperty("mail.smtp.host", Publishers.getRequired(values, HOST));
    smtp.setProperty("mail.smtp.port", values.get(PORT).toString());
    smtp.setProperty("mail.smtp.ssl.enable", Boolean.toString(values.get(TLS) == Tls.IMPLICIT));
    smtp.setProperty(
        "mail.smtp.starttls.required", Boolean.toString(values.get(TLS) == Tls.STARTTLS));
    smtp.setProperty("mail.smtp.ssl.checkserveridentity", "true");
    for (String timeoutKey : List.of("connectiontimeout", "timeout", "writetimeout")) {
      smtp.setProperty(
          "mail.smtp." + timeoutKey,
          Long.toString(Math.min(Integer.MAX_VALUE, values.get(Publishers.TIMEOUT).toMillis())));
    }
    return Session.getInstance(smtp);
  }

  private static InternetAddress[] parseAddresses(Values values, Setting<String> setting) {
    try {
      InternetAddress[] addresses =
          InternetAddress.parse(Publishers.getRequired(values, setting), true);
      for (InternetAddress address : addresses) {
        address.validate();
      }
      return addresses;
    } catch (AddressException e) {
      throw GivewayException.refused(
          "Bad value for " + setting.key() + ": " + e.getMessage() + ".");
    }
  }
}
