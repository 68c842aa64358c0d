import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFolder } from './folders.ts';

/** A self-signed one for 127.0.0.1. */
export function newCertificate() {
  const [keyFile, file] = ['key.pem', 'certificate.pem'].map((name) => join(newFolder(), name));
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', keyFile, '-out', file],
    {
      stdio: 'ignore',
    },
  );
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}
