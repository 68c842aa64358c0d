import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { newFolder } from './folders.ts';

/** A self-signed one for this address or host name. */
export function newCertificate(host = '127.0.0.1') {
  const [keyFile, file] = ['key.pem', 'certificate.pem'].map((name) => join(newFolder(), name));
  const subject = ['-subj', `/CN=${host}`, '-addext', `subjectAltName=${isIP(host) ? 'IP' : 'DNS'}:${host}`];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', keyFile, '-out', file],
    {
      stdio: 'ignore',
    },
  );
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}
