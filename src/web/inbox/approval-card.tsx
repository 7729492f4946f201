import { type Approval, describeRequest } from '../../contract/index.ts';

export function ApprovalCard({ approval }: { approval: Approval }) {
  return <p>{describeRequest(approval.request)}</p>;
}
