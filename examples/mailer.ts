import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createTransport } from 'nodemailer';

export interface Mail {
  /** The same for every attempt to send one mail. */
  readonly id: string;
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

export interface Mailer {
  send(mail: Mail): Promise<void>;
}

/** Sends through the SMTP server if there is one, and otherwise leaves each mail as a file in the pickup folder. */
export function createMailer(pickupFolder: string, smtpUrl: string | undefined): Mailer {
  const smtp = smtpUrl === undefined ? undefined : createTransport(smtpUrl);
  const composer = createTransport({ streamTransport: true, buffer: true });

  return {
    async send({ id, ...content }) {
      const mail = { ...content, from: 'perdure@example.com', messageId: `<${id}@example.com>` };
      if (smtp) {
        await smtp.sendMail(mail);
        return;
      }
      await mkdir(pickupFolder, { recursive: true });
      await writeFile(join(pickupFolder, `${id}.eml`), (await composer.sendMail(mail)).message);
    },
  };
}
