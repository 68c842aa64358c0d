'use client';

import { MessageCircleQuestion, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ResultOf } from '@/app/actions';
import { InstanceLink } from '../instances/instance-link';
import { CloseButton, Dialog } from '../ui/dialog';
import { JsonBlock } from '../ui/facts';
import { ReasonField } from '../ui/field';
import { Notice } from '../ui/states';
import { CallForm, type CallProps } from './call-form';

export function CallDialog(call: CallProps): ReactNode {
  const receiver = call.instance ? 'this instance' : call.service;
  return (
    <Dialog
      icon={call.isQuery ? <MessageCircleQuestion /> : <Send />}
      trigger={`${call.isQuery ? 'Ask for' : 'Send'} ${call.operation}`}
      title={call.isQuery ? `Ask ${receiver} for ${call.operation}` : `Send ${call.operation} to ${receiver}`}
    >
      {() => <Exchange {...call} />}
    </Dialog>
  );
}

function Exchange(call: CallProps): ReactNode {
  const [answer, setAnswer] = useState<ResultOf<'callOperation'>>();
  if (!answer) {
    return (
      <CallForm {...call} onAnswer={setAnswer} beside={<CloseButton />}>
        <ReasonField />
      </CallForm>
    );
  }
  return (
    <>
      <Notice>
        Answered with {answer.status} by the instance {answer.instanceId && <InstanceLink id={answer.instanceId} />}
      </Notice>
      {answer.body !== null && <JsonBlock value={answer.body} />}
      <CloseButton label="Done" />
    </>
  );
}
